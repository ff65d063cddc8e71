"""From a species as an inventory writes it to one of the three that can be simulated."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from worksite.files.numbers import is_missing, readings
from worksite.files.table import quote
from worksite.files.words import words
from worksite.timber.species import Species


class _Match(NamedTuple):
    species: Species
    exact: bool  # False for another tree that is treated as this one


_PINE, _SPRUCE, _BIRCH = (_Match(species, True) for species in (Species.PINE, Species.SPRUCE, Species.BIRCH))
_LIKE_PINE, _LIKE_SPRUCE, _BROADLEAF = (_Match(match.species, False) for match in (_PINE, _SPRUCE, _BIRCH))

# Each genus, with the epithets from which codes such as PIAB, PICABI and PICEABIE are built.
_LATIN = {
    _SPRUCE: "picea abies sitchensis glauca mariana engelmannii rubens omorika pungens",
    _PINE: "pinus sylvestris contorta nigra cembra mugo uncinata pinaster strobus taeda palustris ponderosa radiata "
    "banksiana resinosa elliottii halepensis echinata",
    _BIRCH: "betula pendula pubescens papyrifera alleghaniensis lenta verrucosa",
    _LIKE_SPRUCE: "abies alba balsamea grandis concolor lasiocarpa amabilis; pseudotsuga menziesii; taxus baccata; "
    "tsuga heterophylla canadensis; thuja plicata occidentalis; juniperus communis virginiana; chamaecyparis; "
    "cryptomeria; cupressus; sequoia; sequoiadendron; calocedrus",
    _LIKE_PINE: "larix decidua kaempferi sibirica laricina occidentalis; cedrus atlantica; taxodium; araucaria",
    _BROADLEAF: "fagus sylvatica grandifolia; quercus robur petraea rubra alba pubescens velutina ilex cerris; "
    "acer pseudoplatanus platanoides campestre opalus rubrum saccharum; fraxinus excelsior americana; "
    "sorbus aucuparia aria torminalis; ulmus glabra minor americana; alnus glutinosa incana rubra viridis; "
    "populus tremula tremuloides nigra; salix caprea alba; tilia cordata platyphyllos americana; carpinus betulus; "
    "castanea sativa; prunus avium serotina padus; corylus avellana; robinia pseudoacacia; carya glabra ovata; "
    "juglans regia nigra; liriodendron tulipifera; ilex aquifolium; eucalyptus; platanus; crataegus; cornus; malus; "
    "pyrus; aesculus; liquidambar; nyssa; ostrya; amelanchier; hamamelis; sambucus; nothofagus; acacia; magnolia",
}
# English, Swedish, Norwegian, Danish, Finnish, German and French, without accents.
_COMMON = {
    _SPRUCE: "spruce gran rodgran sitka sitkagran kuusi fichte epicea epinette",
    _PINE: "pine longleaf loblolly lodgepole ponderosa contorta tall furu fura fyr skovfyr manty kiefer fohre foehre "
    "arve zirbe pin",
    _BIRCH: "birch bjork bjoerk birk koivu birke bouleau",
    _LIKE_SPRUCE: "fir douglas douglasfir douglasie hemlock yew cedar redcedar juniper cypress redwood conifer "
    "softwood barr adelgran edelgran aedelgran pihta kataja havupuu tanne eibe nadelholz sapin if resineux",
    _LIKE_PINE: "larch tamarack lark lerk laerk lehtikuusi larche laerche meleze cedre",
    _BROADLEAF: "oak beech maple ash aspen alder elm poplar willow lime linden basswood cherry hickory chestnut walnut "
    "hornbeam hazel rowan sycamore dogwood cottonwood sassafras serviceberry olive honeysuckle hawthorn blueberry "
    "heaven locust gum sweetgum tupelo holly apple broadleaf broadleaved hardwood deciduous lov lauv ek eik eg bok "
    "bog asp osp al or ask alm lind lonn ronn rogn salg selje haapa leppa tammi pihlaja raita vaahtera saarni "
    "lehtipuu buche eiche ahorn esche erle espe ulme linde pappel weide kirsche kastanie laubholz chene hetre erable "
    "frene charme aulne orme tremble peuplier saule tilleul merisier chataignier sorbier alisier aubepine feuillu",
}
_ABBREVIATIONS = {
    _SPRUCE: "s g ku fi epc ns ss",
    _PINE: "p t ma ki kie ps lp",
    _BIRCH: "b bj ko bi bir bou",
    _LIKE_SPRUCE: "ta wta dgl df",
    _LIKE_PINE: "la lae ela mel",
    _BROADLEAF: "bu rbu hbu ei sei tei ah bah es er het che",
}
_SHORTEST_ENDING = 4  # letters: "Rotbuche" and "hieskoivu" are known by how they end
_MOST_NAMED = 6  # species in one note
_NORWEGIAN_CODES = {1.0: _SPRUCE, 2.0: _PINE, 3.0: _BROADLEAF, 10.0: _PINE, 30.0: _BIRCH, 31.0: _BIRCH}
_NORDIC_CODES = {1.0: _PINE, 2.0: _SPRUCE, 3.0: _BIRCH, 4.0: _BIRCH}
# Codes from and to. The first range that holds a code counts.
_NORDIC_RANGES = [(5, 9.0, _BROADLEAF)]
_FIA_RANGES = [
    (90, 99, _SPRUCE),
    (100, 144, _PINE),
    (370, 379, _BIRCH),
    (1, 299, _LIKE_SPRUCE),
    (300, math.inf, _BROADLEAF),
]
_SHORTENINGS = ((2, 2), (3, 3), (4, 2), (4, 3), (4, 4), (1, None))  # letters of the genus, and of the epithet
_SHORTEST_WORD = 4  # letters, for a word in a file's name to name a species


def _latin_names() -> tuple[dict[str, _Match], dict[str, _Match]]:
    genera: dict[str, _Match] = {}
    codes: dict[str, _Match] = {}
    for match, entries in _LATIN.items():
        for genus, *epithets in map(str.split, entries.split(";")):
            genera[genus] = match
            for epithet in epithets:
                for first, second in _SHORTENINGS:
                    codes.setdefault(genus[:first] + epithet[:second], match)
    return genera, codes


_GENERA, _CODES = _latin_names()
_CODES |= {code: match for match, codes in _ABBREVIATIONS.items() for code in codes.split()}
_WORDS = {word: match for match, names in _COMMON.items() for word in names.split()}


def assign_species(labels: Sequence[str], column_name: str) -> tuple[tuple[Species, ...], list[str]]:
    """The species of each tree, and notes on every one that is a stand-in or a guess."""
    counts = Counter(labels)
    scheme = _number_scheme(column_name)
    matches = {label: _by_number(label, scheme) if readings(label) else _by_name(label) for label in counts}
    notes = []
    if any(readings(label) and match for label, match in matches.items()):
        notes.append(f"Read species numbers as {_SCHEMES[scheme]}. If yours differ, write names instead.")
    codes = [label for label in counts if "".join(words(label)) in _CODES]
    if read := [f"{quote(code)} as {match.species}" for code in codes if (match := matches[code]) and match.exact]:
        notes.append(f"Read the species codes {', '.join(read[:_MOST_NAMED])}{', …' * (len(read) > _MOST_NAMED)}.")
    for kind, stand_in in (("conifers", _LIKE_SPRUCE), ("conifers", _LIKE_PINE), ("broadleaves", _BROADLEAF)):
        if group := {label: n for label, n in counts.most_common() if matches[label] == stand_in}:
            notes.append(f"Treated other {kind} as {stand_in.species}: {_tally(group)}.")
    known = Counter(match.species for label in labels if (match := matches[label]))
    fallback = known.most_common(1)[0][0] if known else Species.SPRUCE
    if group := {label: n for label, n in counts.most_common() if not matches[label]}:
        notes.append(f"Treated missing or unknown species as {fallback}: {_tally(group)}.")
    return tuple(match.species if (match := matches[label]) else fallback for label in labels), notes


def species_named(label: str) -> Species | None:
    match = _by_name(label)
    return match.species if match else None


def species_in_file_name(stem: str) -> Species | None:
    """The one species that a name such as "spruces" or "plot_3_pine" points to."""
    parts = [
        word for word in re.findall("[a-z]+", " ".join(words(stem))) if len(word) >= _SHORTEST_WORD and word != "tall"
    ]
    found = {_GENERA.get(word) or _whole_word(word) for word in parts}
    species = {match.species for match in found if match}
    return species.pop() if len(species) == 1 else None


def _whole_word(word: str) -> _Match | None:
    return _WORDS.get(word) or _WORDS.get(word.removesuffix("s")) or _WORDS.get(word.removesuffix("es"))


def _by_name(label: str) -> _Match | None:
    parts = words(label)
    if not parts or is_missing(label):
        return None
    if match := _GENERA.get(parts[0]) or _CODES.get("".join(parts).rstrip("0123456789")):
        return match
    for word in reversed(parts):  # A pin oak is an oak.
        if match := _whole_word(word):
            return match
    endings = (word[start:] for word in reversed(parts) for start in range(len(word) - _SHORTEST_ENDING + 1))
    return next(filter(None, map(_WORDS.get, endings)), None)


_SCHEMES = {
    "nordic": "in Finland and Sweden (1 pine, 2 spruce, 3 and 4 birch, 5 to 9 other broadleaves)",
    "norway": "in Norway (1 spruce, 2 pine, 3 broadleaves; or 10 pine and 30 birch, as in the national inventory)",
    "fia": "in the United States' forest inventory (90 to 99 spruce, 100 to 144 pine, 300 and above broadleaves)",
}


def _number_scheme(column_name: str) -> str:
    return {"treslag": "norway", "spcd": "fia"}.get("".join(words(column_name)), "nordic")


def _by_number(label: str, scheme: str) -> _Match | None:
    code = readings(label)[0].value
    if scheme == "norway":
        return _NORWEGIAN_CODES.get(code)
    single, ranges = ({}, _FIA_RANGES) if scheme == "fia" else (_NORDIC_CODES, _NORDIC_RANGES)
    return single.get(code) or next((match for low, high, match in ranges if low <= code <= high), None)


def _tally(counts: dict[str, int]) -> str:
    named = [f"{quote(label) if label else 'blank'} ({count})" for label, count in counts.items()]
    more = f" and {len(named) - _MOST_NAMED} more" if len(named) > _MOST_NAMED else ""
    return ", ".join(named[:_MOST_NAMED]) + more
