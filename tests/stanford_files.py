"""Small StanForD files, written as text so that they owe nothing to our own writer."""


def product(key=1, diameters=(100,), lengths=(400,), price=100, criteria=None, *, date="2024-01-01T00:00:00Z", **given):
    """`price` may be a function of the cell, and `criteria` maps cells to their BuckingCriteria."""
    s = {
        **{"user": f"p{key}", "under": "false", "min_top": 0, "max_butt": 900, "class_max": 900, "top": 0},
        **{"margin": 0, "window": 0, "adjust": 1, "length_max": max(lengths) + 29, "grades": (1,), "more": ""},
        **{"volume": "All diameters (solid volume)", "paid": "Physical length cm", "group": 1, "category": "Top"},
        **given,
    }
    cells = "".join(
        f'<ProductMatrixItem diameterClassLowerLimit="{d}" lengthClassLowerLimit="{length}">'
        f"<Price>{price(d, length) if callable(price) else price}</Price>"
        f"<BuckingCriteria>{(criteria or {}).get((d, length), 'No limit')}</BuckingCriteria></ProductMatrixItem>"
        for d in diameters
        for length in lengths
    )
    widths = "".join(f"<DiameterClass>{tags(DiameterClassLowerLimit=d)}</DiameterClass>" for d in diameters)
    longs = "".join(
        f"<LengthClass>{tags(LengthClassLowerLimit=each, LengthClassMargin=s['margin'])}</LengthClass>"
        for each in lengths
    )
    grades = "".join(tags(PermittedGradeNumber=grade) for grade in s["grades"])
    return f"""<ProductDefinition><ProductKey>{key}</ProductKey><ClassifiedProductDefinition>
{tags(ProductName=f"Product {key}", ModificationDate=date)}
<DiameterDefinition><DiameterClasses diameterClassCategory="{s["category"]}">{widths}
{tags(DiameterClassMAX=s["class_max"], DiameterClassAdjustment=f"DiameterClassAdjustment{s['adjust']}")}
{tags(DiameterUnderBark=s["under"])}</DiameterClasses>
{tags(DiameterMINTop=s["min_top"], DiameterMAXButt=s["max_butt"], DiameterTopPosition=s["top"])}</DiameterDefinition>
<LengthDefinition>{tags(LengthClassAdjustment=f"LengthClassAdjustment{s['adjust']}")}{longs}
{tags(LengthClassMAX=s["length_max"])}</LengthDefinition>
<PriceDefinition>{tags(VolumeDiameterCategory=s["volume"], VolumeLengthCategory=s["paid"], VolumeUnderBark=s["under"])}
</PriceDefinition><CuttingWindowDefinition>{tags(LowerLengthLimit=s["window"])}</CuttingWindowDefinition>
<PermittedGradesDefinition>{grades}</PermittedGradesDefinition>{s["more"]}<ProductMatrixes>{cells}</ProductMatrixes>
{tags(ProductUserID=s["user"], SpeciesGroupKey=s["group"])}</ClassifiedProductDefinition></ProductDefinition>"""


def tags(**values):
    return "".join(f"<{name}>{value}</{name}>" for name, value in values.items())


def stem(key=1, profile=((0, 200), (1000, 200)), logs=(), grades=((0, 1),), date=None, kind="Single", more=""):
    """A log is its product's key and its length. Each reports 0.1 m3sob."""
    category = "m3sob" if kind == "Single" else "m3sobEstimated"
    cut = "".join(
        f'<Log><ProductKey>{made}</ProductKey><LogVolume logVolumeCategory="{category}">0.1</LogVolume>'
        f'<LogMeasurement><LogDiameter logDiameterCategory="Top ob">{180 - 30 * k}</LogDiameter>'
        f"<LogLength>{length}</LogLength></LogMeasurement></Log>"
        for k, (made, length) in enumerate(logs)
    )
    values = "".join(f'<DiameterValue diameterPosition="{at}">{mm}</DiameterValue>' for at, mm in profile)
    graded = "".join(f'<GradeValue gradeStartPosition="{at}">{grade}</GradeValue>' for at, grade in grades)
    return f"""<Stem>{tags(StemKey=key, ObjectKey=1, SpeciesGroupKey=1)}{tags(HarvestDate=date) if date else ""}
{tags(ProcessingCategory=f"{kind}TreeProcessing")}{more}<{kind}TreeProcessedStem><DBH>200</DBH>
<StemGrade>{graded}</StemGrade><StemDiameters diameterCategory="Over bark">{values}</StemDiameters>
{cut}</{kind}TreeProcessedStem></Stem>"""


def load(key, *parts, distance=0):
    """A part is its delivery's key and its m3sob, which it repeats as Ponsse's do."""
    kinds = ("Volume, m3sob", "Solid volume of bundles (length*cross sectional area), m3")
    volumes = (
        tags(DeliveryKey=to) + "".join(f'<LoadVolume loadVolumeCategory="{kind}">{m3}</LoadVolume>' for kind in kinds)
        for to, m3 in parts
    )
    return tags(
        Load=tags(LoadKey=key, DistanceFromLastUnloading=distance) + "".join(tags(PartialLoad=k) for k in volumes)
    )


def fpr(*loads, machine="1"):
    """Delivery 1 is of one product, and delivery 2 of two."""
    named = (tags(ProductName=name, SpeciesGroupKey=1) for name in ("Timmer", "Massa"))
    products = (tags(ProductKey=key, ClassifiedProductDefinition=text) for key, text in enumerate(named, 1))
    return f"""<?xml version="1.0" encoding="utf-8"?>
<ForwardedProduction xmlns="urn:skogforsk:stanford2010" volumeUnit="m3" version="3.1"><Machine>
{tags(MachineKey=machine, SpeciesGroupDefinition=tags(SpeciesGroupName="BJÖRK", SpeciesGroupKey=1))}
{"".join(tags(ProductDefinition=each) for each in products)}
{tags(DeliveryDefinition=tags(DeliveryName="Sågen", DeliveryKey=1, ProductKey=1))}
{tags(DeliveryDefinition=tags(DeliveryName="Blandat", DeliveryKey=2, ProductKey=1) + tags(ProductKey=2))}
{"".join(loads)}</Machine></ForwardedProduction>"""


def hpr(*parts, machine="1", bark="Swedish Zacco"):
    """Spruce, with 10 mm of double bark."""
    return f"""<?xml version="1.0" encoding="utf-8"?>
<HarvestedProduction xmlns="urn:skogforsk:stanford2010" diameterUnit="mm" lengthUnit="cm" version="3.1"><Machine>
<MachineKey>{machine}</MachineKey><SpeciesGroupDefinition>{tags(SpeciesGroupName="GRAN", SpeciesGroupKey=1)}
<BarkFunction barkFunctionCategory="{bark}"><SwedishZacco>{tags(ConstantA=10, FactorB=0)}</SwedishZacco></BarkFunction>
</SpeciesGroupDefinition>{"".join(parts)}</Machine></HarvestedProduction>"""


def period(seconds=3600, fuel=12.5, start="2024-01-01T08:00:00Z"):
    volume = '<TotalVolumeOfHarvestedLogs harvestedLogsVolumeCategory="m3sob">20.5</TotalVolumeOfHarvestedLogs>'
    return f"""<IndividualMachineWorkTime>{tags(OperatorKey=1, ObjectKey=1, MonitoringStartTime=start)}
<OtherMachineData>{tags(EngineTime=seconds, DrivenDistance=250, FuelConsumption=fuel)}
<HarvesterData>{tags(NumberOfHarvestedStems=80)}{volume}</HarvesterData></OtherMachineData>
</IndividualMachineWorkTime>
"""


def mom(*periods):
    return f"""<?xml version="1.0" encoding="utf-8"?>
<OperationalMonitoring xmlns="urn:skogforsk:stanford2010" volumeUnit="m3">
<Machine>{tags(MachineKey="Skördare")}
{"".join(periods)}</Machine>
</OperationalMonitoring>
"""
