"""Reading products and species groups."""

from collections.abc import Iterator

from worksite.files.table import quote
from worksite.timber import bark
from worksite.timber.prices import (
    MAX_CLASSES,
    MAX_DIAMETER,
    MAX_LENGTH,
    SOUND_KNOTS,
    Cutting,
    Place,
    Product,
    SpeciesGroup,
    VolumeDiameter,
    VolumeLength,
)
from worksite.timber.stanford import words
from worksite.timber.stanford.elements import (
    LARGEST,
    NS,
    BadElement,
    Element,
    children,
    choice,
    date,
    find,
    flag,
    number,
    text,
    value,
)

_ESTONIAN = "Calculated Estonian mid"
_LATITUDES = (45.0, 72.0)  # degrees, outside which the pine function means nothing
_WINDOW_START = -100  # cm from a length class, at the earliest
_MOST_BARK = 100  # mm either way, in the Zacco function's constant


def read_group(element: Element) -> SpeciesGroup:
    unsupported: list[str] = []
    if any(number(element, f"SoundKnotFunction/{name}", 0.0, -LARGEST) for name in ("ConstantA", "FactorB", "FactorC")):
        unsupported.append(SOUND_KNOTS)
    grade = round(number(element, "Grades/StartGrade", 0.0))
    return SpeciesGroup(
        key=text(element, "SpeciesGroupKey"),
        name=text(element, "SpeciesGroupName"),
        user_id=text(element, "SpeciesGroupUserID"),
        bark=_bark(find(element, "BarkFunction"), unsupported),
        dbh_height=round(number(element, "DBHHeight", SpeciesGroup.dbh_height, most=MAX_LENGTH)),
        start_grade=grade or None,
        unsupported=tuple(unsupported),
    )


def _bark(element: Element | None, unsupported: list[str]) -> bark.Bark:
    function = bark.NO_BARK if element is None else element.get("barkFunctionCategory", bark.NO_BARK).strip()
    if function not in bark.SUPPORTED:
        unsupported.append(f"the bark function {quote(function)}, so no bark is taken off")
        return bark.Bark()
    if function == bark.ZACCO:
        constant = number(element, "SwedishZacco/ConstantA", None, -_MOST_BARK, _MOST_BARK)
        return bark.Bark(function, constant, number(element, "SwedishZacco/FactorB", None, -1, 1))
    if function == bark.SKOGFORSK_PINE:
        latitude = number(element, "Skogforsk2004ScotsPine/Latitude", 0.0, -LARGEST)
        if _LATITUDES[0] <= latitude <= _LATITUDES[1]:
            return bark.Bark(function, latitude=latitude)
        unsupported.append(f"pine bark at latitude {latitude:g}, so {bark.USUAL_LATITUDE:g}° north is assumed")
    return bark.Bark(function)


def read_product(element: Element, key: str) -> Product:
    """From a ClassifiedProductDefinition. In a .pin, the species group's user id stands for its key."""

    def mm(path: str, default: float | None = None) -> int:
        return round(min(number(element, f"DiameterDefinition/{path}", default), MAX_DIAMETER))

    def cm(path: str, default: float | None = 0.0, least: float = 0.0) -> int:
        return round(number(element, path, default, least, MAX_LENGTH))

    classes, volume = find(element, "DiameterDefinition/DiameterClasses"), find(element, "PriceDefinition")
    diameters = {round(number(each, "DiameterClassLowerLimit")) for each in children(classes, "DiameterClass")}
    margins = {
        round(number(each, "LengthClassLowerLimit")): round(number(each, "LengthClassMargin", 0.0))
        for each in children(find(element, "LengthDefinition"), "LengthClass")
    }
    if max(len(diameters), len(margins)) > MAX_CLASSES:
        raise BadElement(element, f"has more than the limit of {MAX_CLASSES} diameter or length classes.")
    category = find(volume, "VolumeDiameterCategory")
    is_estonian = text(volume, "VolumeDiameterCategory") == _ESTONIAN
    volumes = {**words.VOLUME_DIAMETER, _ESTONIAN: VolumeDiameter.SOLID}
    top_position = cm("DiameterDefinition/DiameterTopPosition")
    has_position = category is not None and category.get("volumeDiameterTopPosition")
    graded = find(element, "PermittedGradesDefinition")
    permitted = frozenset(round(value(each)) for each in children(graded, "PermittedGradeNumber"))
    return Product(
        key=key,
        name=text(element, "ProductName") or key,
        group=text(element, "SpeciesGroupKey") or text(element, "SpeciesGroupUserID"),
        diameters=tuple(sorted(diameters)),
        lengths=tuple(sorted(margins)),
        cells=dict(map(_cell, children(find(element, "ProductMatrixes"), "ProductMatrixItem"))),
        max_diameter=mm("DiameterClasses/DiameterClassMAX", MAX_DIAMETER),
        max_length=cm("LengthDefinition/LengthClassMAX", MAX_LENGTH),
        margins=margins,
        window=(
            cm("CuttingWindowDefinition/LowerLengthLimit", least=_WINDOW_START),
            cm("CuttingWindowDefinition/UpperLengthLimit", least=_WINDOW_START),
        ),
        nearest_diameter=choice(classes, "DiameterClassAdjustment", words.NEAREST_DIAMETER, False),
        nearest_length=choice(element, "LengthDefinition/LengthClassAdjustment", words.NEAREST_LENGTH, False),
        classed_by_mid=classes is not None and classes.get("diameterClassCategory", "").lower().startswith("mid"),
        classed_under_bark=flag(classes, "DiameterUnderBark"),
        min_top=mm("DiameterMINTop", 0),
        max_butt=mm("DiameterMAXButt", 0) or MAX_DIAMETER,
        top_position=top_position,
        volume_diameter=choice(volume, "VolumeDiameterCategory", volumes, VolumeDiameter.SOLID),
        volume_length=choice(volume, "VolumeLengthCategory", words.VOLUME_LENGTH, VolumeLength.PHYSICAL),
        volume_top_position=round(value(category, "volumeDiameterTopPosition")) if has_position else top_position,
        volume_in_whole_cm=choice(volume, "VolumeDiameterAdjustment", words.IN_WHOLE_CM, False),
        volume_under_bark=flag(volume, "VolumeUnderBark"),
        grades=None if graded is None else permitted,
        grade_tolerance=(
            cm("PermittedGradesDefinition/GradeToleranceButt"),
            cm("PermittedGradesDefinition/GradeToleranceTop"),
        ),
        place=choice(element, "ProductCondition", words.PLACE, Place.ANYWHERE),
        free_top=flag(element, "TopLogFreeBuck"),
        labels=" ".join(text(element, name) for name in ("ProductGroupName", "ProductInfo")),
        user_id=text(element, "ProductUserID") or text(element.getparent(), "ProductUserID"),
        stem_type=text(element, "StemTypeCode"),
        modified=date(element, "ModificationDate"),
        unsupported=tuple(_unsupported(element, is_estonian)),
    )


def _cell(item: Element) -> tuple[tuple[int, int], tuple[float, Cutting]]:
    place = round(value(item, "diameterClassLowerLimit")), round(value(item, "lengthClassLowerLimit"))
    return place, (number(item, "Price"), choice(item, "BuckingCriteria", words.CUTTING, Cutting.FREE))


def _unsupported(element: Element, is_estonian: bool) -> Iterator[str]:
    if is_estonian:
        yield "the Estonian mid diameter, so solid volume is paid for"
    is_solid = text(element, "PriceDefinition/VolumeDiameterCategory").startswith("All")
    if is_solid and choice(element, "PriceDefinition/VolumeDiameterAdjustment", words.IN_WHOLE_CM, False):
        yield "solid volume from diameters in whole cm, so they are not rounded"
    if flag(element, "LengthDistributionDefinition/DistributionAllowed"):
        yield "bucking to a length distribution, so only value counts"
    if text(element, "LimitationDefinition/LimitationResult").startswith("Production is stopped"):
        yield "production limits, so any amount is cut"
    if any(value(each) for each in element.iter(NS + "LongLogButtMIN", NS + "LongLogButtMAX") if each.text):
        yield "butt limits for long timber"
