"""Writing a production file of version 3.1, with its price list and diameter profiles."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from worksite.timber import bark
from worksite.timber.prices import Cutting, Product, SpeciesGroup
from worksite.timber.stanford import words
from worksite.timber.stanford.documents import Names, document, leaves, make, object_definition
from worksite.timber.stanford.elements import Element
from worksite.timber.stems import CutLog, CutStem

_UNCLASSIFIED = 999_999
_FREE = {"modificationRestricted": False}
_EVERY_GRADE = range(1, 10)
T = TypeVar("T")


def _word(choices: Mapping[str, T], meaning: T) -> str:
    return next(word for word, each in choices.items() if each == meaning)


def production_file(
    stems: Sequence[CutStem], assortment: Mapping[str, tuple[SpeciesGroup, Sequence[Product]]], names: Names
) -> bytes:
    """A stem's `group` is a key of `assortment`."""
    groups = {name: number for number, name in enumerate(assortment, 1)}
    listed = [(name, product) for name, (_, products) in assortment.items() for product in products]
    keys = {(name, product.key): number for number, (name, product) in enumerate(listed, 1)}
    unclassified = make("UnclassifiedProductDefinition", *leaves(ProductName="Unclassified"))
    content = (
        *(_group(group, groups[name], names.now) for name, (group, _) in assortment.items()),
        *(_product(product, keys[name, product.key], groups[name], names.now) for name, product in listed),
        make("ProductDefinition", make("ProductKey", _UNCLASSIFIED), unclassified),
        object_definition(names),
        *(_stem(stem, number, groups[stem.group], keys) for number, stem in enumerate(stems, 1)),
    )
    return document("HarvestedProduction", "hpr", names, content)


def _group(group: SpeciesGroup, key: int, now: str) -> Element:
    function = make("BarkFunction", barkFunctionCategory=group.bark.function, **_FREE)
    if group.bark.function == bark.ZACCO:
        function.append(make("SwedishZacco", *leaves(ConstantA=group.bark.constant, FactorB=group.bark.factor)))
    elif group.bark.function == bark.SKOGFORSK_PINE:
        function.append(make("Skogforsk2004ScotsPine", make("Latitude", group.bark.latitude)))
    grade = group.start_grade or 1
    return make(
        "SpeciesGroupDefinition",
        *leaves(
            SpeciesGroupModificationDate=now,
            SpeciesGroupUserID=group.user_id or group.name,
            SpeciesGroupName=group.name,
        ),
        make("DBHHeight", SpeciesGroup.dbh_height, **_FREE),
        make("Grades", make("StartGrade", grade), make("Grade", make("GradeNumber", grade)), **_FREE),
        function,
        make("SpeciesGroupKey", key),
    )


def _product(product: Product, key: int, group: int, now: str) -> Element:
    restrictions = ("Price", "Distribution", "Limitation", "BuckingCriteria", "LogColorMarking")
    cells = (_cell(product, diameter, length) for diameter in product.diameters for length in product.lengths)
    butt, top = product.grade_tolerance
    definition = make(
        "ClassifiedProductDefinition",
        *leaves(ProductName=product.name, ModificationDate=now),
        _diameters(product),
        _lengths(product),
        _price_volume(product),
        *leaves(
            ManualFreeBuck=True, TopLogFreeBuck=product.free_top, ProductCondition=_word(words.PLACE, product.place)
        ),
        make(
            "CuttingWindowDefinition",
            *leaves(LowerLengthLimit=product.window[0], UpperLengthLimit=product.window[1]),
            **_FREE,
        ),
        make(
            "PermittedGradesDefinition",
            *(
                make("PermittedGradeNumber", grade)
                for grade in sorted(_EVERY_GRADE if product.grades is None else product.grades)
            ),
            *leaves(GradeToleranceTop=top, GradeToleranceButt=butt),
            **_FREE,
        ),
        make(
            "LengthDistributionDefinition",
            *leaves(DistributionAllowed=False, DistributionCategory="Number of logs"),
            *leaves(MAXDeviation=0, DistributionWithinProduct=True),
            **_FREE,
        ),
        make(
            "LimitationDefinition", *leaves(LimitationCategory="No limitation", LimitationResult="No action"), **_FREE
        ),
        make("ProductMatrixes", *cells, **{f"modificationRestricted{name}": False for name in restrictions}),
        *leaves(ProductUserID=product.user_id or f"product-{key}", SpeciesGroupKey=group),
    )
    return make("ProductDefinition", make("ProductKey", key), definition)


def _diameters(product: Product) -> Element:
    classes = make(
        "DiameterClasses",
        *(make("DiameterClass", make("DiameterClassLowerLimit", limit)) for limit in product.diameters),
        make("DiameterClassMAX", product.max_diameter),
        make("DiameterClassAdjustment", _word(words.NEAREST_DIAMETER, product.nearest_diameter)),
        make("DiameterUnderBark", product.classed_under_bark),
        diameterClassCategory="Midpoint" if product.classed_by_mid else "Top",
    )
    limits = leaves(
        DiameterMINTop=product.min_top, DiameterMAXButt=product.max_butt, DiameterTopPosition=product.top_position
    )
    return make("DiameterDefinition", classes, *limits, **_FREE)


def _lengths(product: Product) -> Element:
    classes = (
        make("LengthClass", *leaves(LengthClassLowerLimit=limit, LengthClassMargin=product.margins.get(limit, 0)))
        for limit in product.lengths
    )
    adjustment = make("LengthClassAdjustment", _word(words.NEAREST_LENGTH, product.nearest_length))
    return make("LengthDefinition", adjustment, *classes, make("LengthClassMAX", product.max_length), **_FREE)


def _price_volume(product: Product) -> Element:
    diameter = _word(words.VOLUME_DIAMETER, product.volume_diameter)
    return make(
        "PriceDefinition",
        make("VolumeDiameterAdjustment", _word(words.IN_WHOLE_CM, product.volume_in_whole_cm)),
        make("VolumeDiameterCategory", diameter, volumeDiameterTopPosition=product.volume_top_position),
        make("VolumeLengthCategory", _word(words.VOLUME_LENGTH, product.volume_length)),
        make("VolumeUnderBark", product.volume_under_bark),
        **_FREE,
    )


def _cell(product: Product, diameter: int, length: int) -> Element:
    """The schema has whole prices only."""
    price, cutting = product.cells.get((diameter, length), (0.0, Cutting.FORBIDDEN))
    content = leaves(Price=round(price), Distribution=0, Limitation=0, BuckingCriteria=_word(words.CUTTING, cutting))
    return make("ProductMatrixItem", *content, diameterClassLowerLimit=diameter, lengthClassLowerLimit=length)


def _stem(stem: CutStem, number: int, group: int, keys: Mapping[tuple[str, str], int]) -> Element:
    dbh = round(stem.dbh)
    sizes = make("DBH", dbh), make("ReferenceDiameter", dbh, referenceDiameterHeight=SpeciesGroup.dbh_height)
    count, bunch = ("Multi", leaves(StemBunchKey=stem.bunch)) if stem.bunch else ("Single", iter(()))
    body = make(f"{count}Tree{'Processed' if stem.logs else 'Felled'}Stem", *bunch, *sizes)
    if stem.logs:
        body.extend(make("StemGrade", make("GradeValue", grade, gradeStartPosition=at)) for at, grade in stem.grades)
        if stem.profile is not None and not stem.bunch:
            readings = zip(stem.profile.positions.tolist(), stem.profile.diameters.tolist(), strict=True)
            values = (
                make("DiameterValue", round(mm), diameterPosition=round(at), diameterMeasurementCategory="Average")
                for at, mm in readings
            )
            span = leaves(DiameterMeasuredStartHeight=0, DiameterMeasuredEndHeight=round(stem.profile.positions[-1]))
            body.append(make("StemDiameters", *span, *values, diameterCategory="Over bark"))
        body.extend(
            _log(log, k, keys.get((stem.group, log.product), _UNCLASSIFIED)) for k, log in enumerate(stem.logs, 1)
        )
    names = leaves(StemKey=stem.key, ObjectKey=1, SpeciesGroupKey=group, OperatorKey=1)
    when = [make("HarvestDate", stem.harvested.isoformat(timespec="milliseconds"))] if stem.harvested else []
    category = leaves(StemNumber=number, ProcessingCategory=category_of(stem))
    places = {"Base machine position": stem.machine_position, "Crane tip position when felling the tree": stem.position}
    return make(
        "Stem", *names, *when, *category, *(_place(*each, stem.altitude) for each in places.items() if each[1]), body
    )


def category_of(stem: CutStem) -> str:
    return f"{'Multi' if stem.bunch else 'Single'}Tree{'Processing' if stem.logs else 'Felling'}"


def _place(receiver: str, place: tuple[float, float] | None, altitude: float) -> Element:
    east, north = place or (0.0, 0.0)
    return make(
        "StemCoordinates",
        make("Latitude", f"{abs(north):.8f}", latitudeCategory="South" if north < 0 else "North"),
        make("Longitude", f"{abs(east):.8f}", longitudeCategory="West" if east < 0 else "East"),
        make("Altitude", f"{altitude:.1f}"),
        receiverPosition=receiver,
        coordinateReferenceSystem="WGS84",
    )


def _log(log: CutLog, number: int, product: int) -> Element:
    by = {"logMeasurementCategory": "Machine"}
    diameters = (make("LogDiameter", round(mm), logDiameterCategory=name) for name, mm in log.diameters.items())
    return make(
        "Log",
        *leaves(LogKey=number, ProductKey=product),
        *(make("LogVolume", f"{m3:.6f}", logVolumeCategory=name, **by) for name, m3 in log.volumes.items()),
        make("CuttingCategory", make("CuttingReason", "Other manual" if product == _UNCLASSIFIED else "Automatic")),
        make("LogMeasurement", *diameters, make("LogLength", log.length), **by),
    )
