"""Writing a production file of version 3.1, with its price list and diameter profiles."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from importlib.metadata import version
from typing import Any, TypeVar

from lxml import etree

from worksite.timber import bark
from worksite.timber.prices import Cutting, Product, SpeciesGroup
from worksite.timber.stanford import words
from worksite.timber.stanford.elements import NAMESPACE, NS, Element
from worksite.timber.stems import CutLog, CutStem

_UNCLASSIFIED = 999_999
_UNITS = {"areaUnit": "ha", "diameterUnit": "mm", "lengthUnit": "cm", "volumeUnit": "m3", "weightUnit": "kg"}
_FREE = {"modificationRestricted": False}
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_LONGEST = 100  # characters in a name
_EVERY_GRADE = range(1, 10)
T = TypeVar("T")


def _written(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else _NOT_XML.sub(" ", str(value))[:_LONGEST]


def _make(name: str, *content: Any, **attributes: object) -> Element:
    """Content is elements, or one value."""
    element = etree.Element(NS + name, {key: _written(v) for key, v in attributes.items()}, nsmap={None: NAMESPACE})
    for item in content:
        if etree.iselement(item):
            element.append(item)
        else:
            element.text = _written(item)
    return element


def _leaves(**values: object) -> Iterator[Element]:
    return (_make(name, value) for name, value in values.items())


def _word(choices: Mapping[str, T], meaning: T) -> str:
    return next(word for word, each in choices.items() if each == meaning)


def production_file(
    stems: Sequence[CutStem],
    assortment: Mapping[str, tuple[SpeciesGroup, Sequence[Product]]],
    *,
    run: str,
    site: str,
    operator: str,
    when: datetime,
) -> bytes:
    """A stem's `group` is a key of `assortment`. `run` is the machine's key, so that runs are never merged."""
    now, program = when.isoformat(timespec="seconds"), f"Worksite {version('worksite')}"
    groups = {name: number for number, name in enumerate(assortment, 1)}
    listed = [(name, product) for name, (_, products) in assortment.items() for product in products]
    keys = {(name, product.key): number for number, (name, product) in enumerate(listed, 1)}
    unclassified = _make("UnclassifiedProductDefinition", *_leaves(ProductName="Unclassified"))
    machine = _make(
        "Machine",
        *_leaves(
            MachineKey=run, MachineUserID="worksite", MachineOwnerID="worksite", MachineApplicationVersion=program
        ),
        *_leaves(MachineBaseManufacturer="Worksite", MachineBaseModel="Simulated harvester"),
        _make("MachineOwner"),
        _make("LoggingContractor"),
        _make("OperatorDefinition", *_leaves(OperatorKey=1, OperatorUserID=operator)),
        *(_group(group, groups[name], now) for name, (group, _) in assortment.items()),
        *(_product(product, keys[name, product.key], groups[name], now) for name, product in listed),
        _make("ProductDefinition", _make("ProductKey", _UNCLASSIFIED), unclassified),
        _make(
            "ObjectDefinition",
            *_leaves(
                ObjectUserID=site, ObjectModificationDate=now, ForestCertification="None", ObjectKey=1, StartDate=now
            ),
        ),
        *(_stem(stem, number, groups[stem.group], keys) for number, stem in enumerate(stems, 1)),
        machineCategory="Harvester",
    )
    made = _leaves(
        CreationDate=now, ModificationDate=now, ApplicationVersionCreated=program, ApplicationVersionModified=program
    )
    header = _make("HarvestedProductionHeader", *made, _make("CountryCode", 0))
    root = _make(
        "HarvestedProduction", header, machine, messageType="hpr", version="3.1", versionDate="2015-02-06", **_UNITS
    )
    return bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True))


def _group(group: SpeciesGroup, key: int, now: str) -> Element:
    function = _make("BarkFunction", barkFunctionCategory=group.bark.function, **_FREE)
    if group.bark.function == bark.ZACCO:
        function.append(_make("SwedishZacco", *_leaves(ConstantA=group.bark.constant, FactorB=group.bark.factor)))
    elif group.bark.function == bark.SKOGFORSK_PINE:
        function.append(_make("Skogforsk2004ScotsPine", _make("Latitude", group.bark.latitude)))
    grade = group.start_grade or 1
    return _make(
        "SpeciesGroupDefinition",
        *_leaves(
            SpeciesGroupModificationDate=now,
            SpeciesGroupUserID=group.user_id or group.name,
            SpeciesGroupName=group.name,
        ),
        _make("DBHHeight", SpeciesGroup.dbh_height, **_FREE),
        _make("Grades", _make("StartGrade", grade), _make("Grade", _make("GradeNumber", grade)), **_FREE),
        function,
        _make("SpeciesGroupKey", key),
    )


def _product(product: Product, key: int, group: int, now: str) -> Element:
    restrictions = ("Price", "Distribution", "Limitation", "BuckingCriteria", "LogColorMarking")
    cells = (_cell(product, diameter, length) for diameter in product.diameters for length in product.lengths)
    butt, top = product.grade_tolerance
    definition = _make(
        "ClassifiedProductDefinition",
        *_leaves(ProductName=product.name, ModificationDate=now),
        _diameters(product),
        _lengths(product),
        _price_volume(product),
        *_leaves(
            ManualFreeBuck=True, TopLogFreeBuck=product.free_top, ProductCondition=_word(words.PLACE, product.place)
        ),
        _make(
            "CuttingWindowDefinition",
            *_leaves(LowerLengthLimit=product.window[0], UpperLengthLimit=product.window[1]),
            **_FREE,
        ),
        _make(
            "PermittedGradesDefinition",
            *(
                _make("PermittedGradeNumber", grade)
                for grade in sorted(_EVERY_GRADE if product.grades is None else product.grades)
            ),
            *_leaves(GradeToleranceTop=top, GradeToleranceButt=butt),
            **_FREE,
        ),
        _make(
            "LengthDistributionDefinition",
            *_leaves(DistributionAllowed=False, DistributionCategory="Number of logs"),
            *_leaves(MAXDeviation=0, DistributionWithinProduct=True),
            **_FREE,
        ),
        _make(
            "LimitationDefinition", *_leaves(LimitationCategory="No limitation", LimitationResult="No action"), **_FREE
        ),
        _make("ProductMatrixes", *cells, **{f"modificationRestricted{name}": False for name in restrictions}),
        *_leaves(ProductUserID=product.user_id or f"product-{key}", SpeciesGroupKey=group),
    )
    return _make("ProductDefinition", _make("ProductKey", key), definition)


def _diameters(product: Product) -> Element:
    classes = _make(
        "DiameterClasses",
        *(_make("DiameterClass", _make("DiameterClassLowerLimit", limit)) for limit in product.diameters),
        _make("DiameterClassMAX", product.max_diameter),
        _make("DiameterClassAdjustment", _word(words.NEAREST_DIAMETER, product.nearest_diameter)),
        _make("DiameterUnderBark", product.classed_under_bark),
        diameterClassCategory="Midpoint" if product.classed_by_mid else "Top",
    )
    limits = _leaves(
        DiameterMINTop=product.min_top, DiameterMAXButt=product.max_butt, DiameterTopPosition=product.top_position
    )
    return _make("DiameterDefinition", classes, *limits, **_FREE)


def _lengths(product: Product) -> Element:
    classes = (
        _make("LengthClass", *_leaves(LengthClassLowerLimit=limit, LengthClassMargin=product.margins.get(limit, 0)))
        for limit in product.lengths
    )
    adjustment = _make("LengthClassAdjustment", _word(words.NEAREST_LENGTH, product.nearest_length))
    return _make("LengthDefinition", adjustment, *classes, _make("LengthClassMAX", product.max_length), **_FREE)


def _price_volume(product: Product) -> Element:
    diameter = _word(words.VOLUME_DIAMETER, product.volume_diameter)
    return _make(
        "PriceDefinition",
        _make("VolumeDiameterAdjustment", _word(words.IN_WHOLE_CM, product.volume_in_whole_cm)),
        _make("VolumeDiameterCategory", diameter, volumeDiameterTopPosition=product.volume_top_position),
        _make("VolumeLengthCategory", _word(words.VOLUME_LENGTH, product.volume_length)),
        _make("VolumeUnderBark", product.volume_under_bark),
        **_FREE,
    )


def _cell(product: Product, diameter: int, length: int) -> Element:
    """The schema has whole prices only."""
    price, cutting = product.cells.get((diameter, length), (0.0, Cutting.FORBIDDEN))
    content = _leaves(Price=round(price), Distribution=0, Limitation=0, BuckingCriteria=_word(words.CUTTING, cutting))
    return _make("ProductMatrixItem", *content, diameterClassLowerLimit=diameter, lengthClassLowerLimit=length)


def _stem(stem: CutStem, number: int, group: int, keys: Mapping[tuple[str, str], int]) -> Element:
    dbh = round(stem.dbh)
    sizes = _make("DBH", dbh), _make("ReferenceDiameter", dbh, referenceDiameterHeight=SpeciesGroup.dbh_height)
    body = _make("SingleTreeProcessedStem" if stem.logs else "SingleTreeFelledStem", *sizes)
    if stem.logs:
        body.extend(_make("StemGrade", _make("GradeValue", grade, gradeStartPosition=at)) for at, grade in stem.grades)
        if stem.profile is not None:
            readings = zip(stem.profile.positions.tolist(), stem.profile.diameters.tolist(), strict=True)
            values = (
                _make("DiameterValue", round(mm), diameterPosition=round(at), diameterMeasurementCategory="Average")
                for at, mm in readings
            )
            span = _leaves(DiameterMeasuredStartHeight=0, DiameterMeasuredEndHeight=round(stem.profile.positions[-1]))
            body.append(_make("StemDiameters", *span, *values, diameterCategory="Over bark"))
        body.extend(
            _log(log, k, keys.get((stem.group, log.product), _UNCLASSIFIED)) for k, log in enumerate(stem.logs, 1)
        )
    category = "SingleTreeProcessing" if stem.logs else "SingleTreeFelling"
    names = _leaves(StemKey=stem.key, ObjectKey=1, SpeciesGroupKey=group, OperatorKey=1, StemNumber=number)
    return _make("Stem", *names, _make("ProcessingCategory", category), body)


def _log(log: CutLog, number: int, product: int) -> Element:
    by = {"logMeasurementCategory": "Machine"}
    diameters = (_make("LogDiameter", round(mm), logDiameterCategory=name) for name, mm in log.diameters.items())
    return _make(
        "Log",
        *_leaves(LogKey=number, ProductKey=product),
        *(_make("LogVolume", f"{m3:.6f}", logVolumeCategory=name, **by) for name, m3 in log.volumes.items()),
        _make("CuttingCategory", _make("CuttingReason", "Other manual" if product == _UNCLASSIFIED else "Automatic")),
        _make("LogMeasurement", *diameters, _make("LogLength", log.length), **by),
    )
