"""Writing a monitoring file of version 3.1: one interval, with its engine time, travel, fuel and output."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from worksite.timber.loads import ForwardedLoad
from worksite.timber.stanford.documents import FORWARDER, HARVESTER, Names, document, leaves, make, object_definition
from worksite.timber.stanford.elements import Element
from worksite.timber.stanford.forwarded_writer import OVER_BARK, UNDER_BARK, estimation
from worksite.timber.stanford.writer import category_of
from worksite.timber.stems import CutStem
from worksite.units import SECONDS_PER_MINUTE


def monitoring_file(
    stems: Sequence[CutStem],
    names: Names,
    seconds: float,
    driven: float,
    fuel: float,
    loads: Sequence[ForwardedLoad] | None = None,
) -> bytes:
    """`driven` is in m, and `fuel` in l. With `loads`, it is a forwarder's."""
    length = max(round(seconds), 1)  # The schema allows no empty interval.
    used = leaves(EngineTime=round(seconds), DrivenDistance=round(driven), FuelConsumption=f"{fuel:.3f}")
    interval = make(
        "IndividualMachineWorkTime",
        *leaves(OperatorKey=1, ObjectKey=1, MonitoringStartTime=names.now, MonitoringTimeLength=length),
        make("MonitoringSettingsKey", 1),
        make("OtherMachineData", *used, *(_harvested(stems) if loads is None else [_forwarded(loads)])),
        make("IndividualMachineRunTimeCategory", "Processing"),
    )
    end = (names.when + timedelta(seconds=length)).isoformat(timespec="seconds")
    filters = leaves(MonitoringFilterTimeDown=1, MonitoringFilterTimeRun=1, MonitoringFilterTimeMinimum=1)
    content = (
        object_definition(names),
        interval,
        make("ReportInterval", *leaves(ReportStartTime=names.now, ReportEndTime=end, ReportFilterCategory="No filter")),
        make("MonitoringSettings", *filters, make("MonitoringSettingsKey", 1)),
        make("MachineEngineTime", round(seconds / SECONDS_PER_MINUTE)),
        *leaves(MachineDrivenDistance=round(driven), MachineFuelConsumption=round(fuel)),
    )
    return document("OperationalMonitoring", "mom", names, content, HARVESTER if loads is None else FORWARDER)


def _forwarded(loads: Sequence[ForwardedLoad]) -> Element:
    parts = [part for load in loads for part in load.parts]
    volumes = {OVER_BARK: sum(part.m3sob for part in parts), UNDER_BARK: sum(part.m3sub for part in parts)}
    return make(
        "ForwarderData",
        make("ForwardedGreenMass", f"{sum(part.mass for part in parts):.1f}"),
        *(make("TotalForwardedVolume", f"{m3:.4f}", forwardedVolumeCategory=name) for name, m3 in volumes.items()),
        make("NumberOfLoads", len(loads)),
        estimation("DeliveryDefinitionEstimation"),
    )


def _harvested(stems: Sequence[CutStem]) -> Iterator[Element]:
    for category in sorted(set(map(category_of, stems))):
        own, sums = [stem for stem in stems if category_of(stem) == category], dict[str, float]()
        for name, volume in (item for stem in own for log in stem.logs for item in log.volumes.items()):
            sums[name] = sums.get(name, 0.0) + volume
        volumes = (
            make("TotalVolumeOfHarvestedLogs", f"{m3:.4f}", harvestedLogsVolumeCategory=k) for k, m3 in sums.items()
        )
        yield make("HarvesterData", *volumes, *leaves(NumberOfHarvestedStems=len(own), ProcessingCategory=category))
