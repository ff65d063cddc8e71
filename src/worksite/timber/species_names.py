"""From a species as an inventory writes it to one of the three that can be simulated."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from worksite.files.numbers import is_missing
from worksite.files.table import quote
from worksite.files.words import words
from worksite.timber.species import Species


class Match(NamedTuple):
    species: Species
    exact: bool  # False for another tree that is treated as this one


PINE, SPRUCE, BIRCH = (Match(species, True) for species in (Species.PINE, Species.SPRUCE, Species.BIRCH))
LIKE_PINE, LIKE_SPRUCE, BROADLEAF = (Match(match.species, False) for match in (PINE, SPRUCE, BIRCH))

# Each genus, with the epithets from which codes such as PIAB, PICABI and PICEABIE are built.
_LATIN = {
    SPRUCE: "picea abies sitchensis glauca mariana engelmannii rubens omorika pungens",
    PINE: "pinus sylvestris contorta nigra cembra mugo uncinata pinaster strobus taeda palustris ponderosa radiata "
    "banksiana resinosa elliottii halepensis echinata",
    BIRCH: "betula pendula pubescens papyrifera alleghaniensis lenta verrucosa",
    LIKE_SPRUCE: "abies alba balsamea grandis concolor lasiocarpa amabilis; pseudotsuga menziesii; taxus baccata; "
    "tsuga heterophylla canadensis; thuja plicata occidentalis; juniperus communis virginiana; chamaecyparis; "
    "cryptomeria; cupressus; sequoia; sequoiadendron; calocedrus",
    LIKE_PINE: "larix decidua kaempferi sibirica laricina occidentalis; cedrus atlantica; taxodium; araucaria",
    BROADLEAF: "fagus sylvatica grandifolia; quercus robur petraea rubra alba pubescens velutina ilex cerris; "
    "acer pseudoplatanus platanoides campestre opalus rubrum saccharum; fraxinus excelsior americana; "
    "sorbus aucuparia aria torminalis; ulmus glabra minor americana; alnus glutinosa incana rubra viridis; "
    "populus tremula tremuloides nigra; salix caprea alba; tilia cordata platyphyllos americana; carpinus betulus; "
    "castanea sativa; prunus avium serotina padus; corylus avellana; robinia pseudoacacia; carya glabra ovata; "
    "juglans regia nigra; liriodendron tulipifera; ilex aquifolium; eucalyptus; platanus; crataegus; cornus; malus; "
    "pyrus; aesculus; liquidambar; nyssa; ostrya; amelanchier; hamamelis; sambucus; nothofagus; acacia; magnolia",
}
# English, Swedish, Norwegian, Danish, Finnish, German and French, without accents.
_COMMON = {
    SPRUCE: "spruce gran rodgran sitka sitkagran kuusi fichte epicea epinette",
    PINE: "pine longleaf loblolly lodgepole ponderosa contorta tall furu fura fyr skovfyr manty kiefer fohre foehre "
    "arve zirbe pin",
    BIRCH: "birch bjork bjoerk birk koivu birke bouleau",
    LIKE_SPRUCE: "fir douglas douglasfir douglasie hemlock yew cedar redcedar juniper cypress redwood conifer "
    "softwood barr adelgran edelgran aedelgran pihta kataja havupuu tanne eibe nadelholz sapin if resineux",
    LIKE_PINE: "larch tamarack lark lerk laerk lehtikuusi larche laerche meleze cedre",
    BROADLEAF: "oak beech maple ash aspen alder elm poplar willow lime linden basswood cherry hickory chestnut walnut "
    "hornbeam hazel rowan sycamore dogwood cottonwood sassafras serviceberry olive honeysuckle hawthorn blueberry "
    "heaven locust gum sweetgum tupelo holly apple broadleaf broadleaved hardwood deciduous lov lauv ek eik eg bok "
    "bog asp osp al or ask alm lind lonn ronn rogn salg selje haapa leppa tammi pihlaja raita vaahtera saarni "
    "lehtipuu buche eiche ahorn esche erle espe ulme linde pappel weide kirsche kastanie laubholz chene hetre erable "
    "frene charme aulne orme tremble peuplier saule tilleul merisier chataignier sorbier alisier aubepine feuillu",
}
_ABBREVIATIONS = {
    SPRUCE: "s g ku fi epc ns ss",
    PINE: "p t ma ki kie ps lp",
    BIRCH: "b bj ko bi bir bou",
    LIKE_SPRUCE: "ta wta dgl df",
    LIKE_PINE: "la lae ela mel",
    BROADLEAF: "bu rbu hbu ei sei tei ah bah es er het che",
}
_SHORTEST_ENDING = 4  # letters: "Rotbuche" and "hieskoivu" are known by how they end
_MOST_NAMED = 6  # species in one note
_SHORTENINGS = ((2, 2), (3, 3), (4, 2), (4, 3), (4, 4), (1, None))  # letters of the genus, and of the epithet
_SHORTEST_WORD = 4  # letters, for a word in a file's name to name a species


def _latin_names() -> tuple[dict[str, Match], dict[str, Match]]:
    genera: dict[str, Match] = {}
    codes: dict[str, Match] = {}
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


def assign_species(labels: Sequence[str], known: Mapping[str, Match]) -> tuple[tuple[Species, ...], list[str]]:
    """The species of each tree, and notes on every one that is a stand-in or a guess. `known` labels are no names."""
    counts = Counter(labels)
    matches = {label: known.get(label) or _by_name(label) for label in counts}
    notes = []
    codes = [label for label in counts if label not in known and "".join(words(label)) in _CODES]
    if read := [f"{quote(code)} as {match.species}" for code in codes if (match := matches[code]) and match.exact]:
        notes.append(f"Read the species codes {', '.join(read[:_MOST_NAMED])}{', …' * (len(read) > _MOST_NAMED)}.")
    for kind, stand_in in (("conifers", LIKE_SPRUCE), ("conifers", LIKE_PINE), ("broadleaves", BROADLEAF)):
        if group := {label: n for label, n in counts.most_common() if matches[label] == stand_in}:
            notes.append(f"Treated other {kind} as {stand_in.species}: {_tally(group)}.")
    usual = Counter(match.species for label in labels if (match := matches[label]))
    fallback = usual.most_common(1)[0][0] if usual else Species.SPRUCE
    if group := {label: n for label, n in counts.most_common() if not matches[label]}:
        notes.append(f"Treated missing or unknown species as {fallback}: {_tally(group)}.")
    return tuple(match.species if (match := matches[label]) else fallback for label in labels), notes


def species_named(label: str) -> Species | None:
    match = _by_name(label)
    return match.species if match else None


def species_in_file_name(stem: str) -> Species | None:
    """The one species that a name such as "spruces" or "plot_3_pine" points to."""
    return _only({_GENERA.get(word) or _whole_word(word) for word in _long_words(stem) if word != "tall"})


def species_in_products(names: Iterable[str]) -> Species | None:
    """The one species that names such as "Furu masse", "Grantimmer" and "TØRRGRAN" point to."""
    stems = [name for name in _WORDS if len(name) >= _SHORTEST_WORD]
    parts = {word for name in names for word in _long_words(name)}
    # The longest name counts, so that "lehtikuusi" is no "kuusi". "Metall" names no tree.
    within = (
        [name for name in stems if word.startswith(name) or (word.endswith(name) and name != "tall")] for word in parts
    )
    return _only({_WORDS[max(found, key=len)] for found in within if found})


def is_species_name(label: str) -> bool:
    """It is no mere code or ending."""
    parts = words(label)
    return any(len(word) > 2 and _whole_word(word) for word in parts[-1:]) or any(word in _GENERA for word in parts[:1])


def _long_words(text: str) -> list[str]:
    return [word for word in re.findall("[a-z]+", " ".join(words(text))) if len(word) >= _SHORTEST_WORD]


def _only(matches: set[Match | None]) -> Species | None:
    species = {match.species for match in matches if match}
    return species.pop() if len(species) == 1 else None


def _whole_word(word: str) -> Match | None:
    return _WORDS.get(word) or _WORDS.get(word.removesuffix("s")) or _WORDS.get(word.removesuffix("es"))


def _by_name(label: str) -> Match | None:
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


def _tally(counts: dict[str, int]) -> str:
    named = [f"{quote(label) if label else 'blank'} ({count})" for label, count in counts.items()]
    more = f" and {len(named) - _MOST_NAMED} more" if len(named) > _MOST_NAMED else ""
    return ", ".join(named[:_MOST_NAMED]) + more
