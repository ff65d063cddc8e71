"""What tree lists call their columns."""

import re
from functools import lru_cache

from worksite.files.unit_names import METRES_PER, UNIT_WORDS
from worksite.files.words import words

UNITS = (*METRES_PER, "deg", "gon", "rad")
_UNIT_WORDS = {word: unit for word, unit in UNIT_WORDS.items() if unit in UNITS}
_MARK = re.compile(r"""([^"'″′”’]*?)[ (\[]*(''|["'″′”’])[)\] ]*""")
_GLUED = re.compile("(dbh|bhd|d13|dia|diam|diameter|height|ht|dist|[dh](?=..$)|[xyh])(mm|cm|dm|m|in|ft)")
_LONGEST = 200  # characters that are looked at
_KEPT = 4096


def _axis_names(axis: str) -> str:
    qualifier = "(coord(inate)?s?|coordonnee|koord(inate?|inaatti)?|pos(ition)?|point|utm|g|p|tree|stem|local|loc|plot)"
    return f"{axis}{qualifier}?|{qualifier}{axis}"


def _degree_names(names: str) -> str:
    qualifier = "(gps|tree|plot|decimal|dec|dd|dms|wgs(84)?|etrs(89)?|nad83)*"
    return f"{qualifier}({names}){qualifier}"


_STEMS = "(trees?|stems?)"
# Patterns for a name without its unit, accents and punctuation. A match in an earlier one beats a match in a later one.
_NAMES = {
    "x": (
        _axis_names("x") + "|(utm)?east(ing)?|utme|ost(wert|lig|ing)?|rechts(wert)?|rw|ita|est",
        "e|ekoord(inat)?|x(l93|lambert.*|etrs.*|sweref.*)",
    ),
    "y": (
        _axis_names("y") + "|(utm)?north(ing)?|utmn|nord(wert|lig|ing)?|norr|hoch(wert)?|hw|pohjoinen",
        "n|nkoord(inat)?|y(l93|lambert.*|etrs.*|sweref.*)",
    ),
    "lon": (_degree_names("lon|long|lng|longitude?|langengrad|lengdegrad|pituusaste"),),
    "lat": (_degree_names("lat|latitude?|breitengrad|breddegrad|leveysaste"),),
    "wkt": ("geometry", "e?wkt(geom(etry)?)?|(the)?geom(etry)?(wkt)?"),
    "azimuth": ("(tree)?(az[iy]muth?|az|azi|azim|azm|bearing|atsimuutti|gisement)(grad)?", "riktning|retning|suunta"),
    "distance": (
        "(h|hor|horiz|horizontal)(dist|distance|entfernung|distanz)|hd|hori",
        "(tree)?dist(ance|anz)?|avstand|afstand|abstand|etaisyys|entfernung",
    ),
    "dbh": (
        "(tree|stem)?(dbh|dbhob)|bhd|dhp|dap|d130?|diam(eter|etre)?130?|diameter(at)?breastheight"
        "|brusthoe?hendurchmesser|br[oy]stho[jy]d[se]?diameter|rinnankorkeuslapimitta",
        "(tree|stem)?(dia|diam|diameter|diametre)|durchmesser|lapimitta|lpm",
        "d",
        "(dbh|bhd)[0-9]+",
        "(d|dbh|bhd|dia|diam|diameter|durchmesser|lapimitta)(class|klasse?|stufe|luokka)(mid(point)?)?"
        "|classe(de)?diametre",
    ),
    "radius": ("(tree|stem|trunk|dbh)?(radius|radie|rayon)(13|bh)?|sade|rbh|r130?", "r"),
    "girth": ("gbh|cbh|girth|circ(umference|onference)?|c130?|umfang|omkrets|ymparysmitta",),
    "height": (
        "(tree|total|tot)?(height|ht|hgt)|htot(al)?|(baum)?hoe?he|hauteur(totale)?|(trad|trae|tre)?ho[jy]de?"
        "|(puun)?pituus|korkeus|altura|altezza|hoogte|wysokosc|vyska|korgus",
        "h|haut",
        "(height|ht)[0-9]+",
    ),
    "species": (
        "(tree)?species(name)?|(baum|holz)art|essence|espece|tradslag|treslag|traeart|puulaji"
        "|e?specie|boomsoort|gatunek|drevina|puuliik",
        "(latin|scientific|sci)(name)?|taxon|binomial",
        "commonname",
        "sp|spp|spec|(species|sp|spp)(code|cd|id)|art|laji|ess|trsl|(specific)?epithet|(tradslag|treslag)s?kode?",
        "s|pl",
    ),
    "genus": ("genus|gen|gattung|slakte|slekt|suku|genre|genero",),
    "status": ("(tree|stem)?status(cd|code)?",),
    "count": (
        f"{_STEMS}?(count|tally)|(n|no|nr|nb|num|number)(of)?(trees|stems)|freq(uency)?|quantity|qty|(stam|trad|tre)?antall?"
        "|(stamm|baum)?anzahl|stammzahl|stuck(zahl)?|lukumaara|lkm|kpl|effectif|nombre|nbtiges|individuals|puita|runkoja",
        "trees|stems|nb",
    ),
    "per_ha": (
        f"(n|no|number|count|{_STEMS}(count)?|(n|no|number)(of)?{_STEMS}|stammar|st|antall?|stammzahl|kpl|tiges)(per|pr|je|par)?(ha|hectare)1?"
        "|tph|sph|runkoluku",
    ),
    "per_acre": (f"tpa|(n|{_STEMS})(per)?ac(re)?",),
    "cut": ("(to)?cut", "(to)?(fell|remove)"),
    "plot": ("plot", "plotid", "plot(no|nr|num|number|name)", "provyta|koeala|placette|pr[oe]veflate|flate", "pltcn"),
    "year": ("(inventory|survey|meas)?(year|yr)|invyr|census|vuosi|ar|jahr|annee",),
}
_PATTERNS = {field: [re.compile(tier) for tier in tiers] for field, tiers in _NAMES.items()}
FIELDS = tuple(_NAMES)


@lru_cache(maxsize=_KEPT)
def split_unit(name: str) -> tuple[str, str]:
    """ "DBH (cm)", "dbh in cm" and "DbhCm" all give ("dbh", "cm")."""
    if marked := _MARK.fullmatch(name[:_LONGEST]):
        return "".join(words(marked[1])), UNIT_WORDS[marked[2]]
    parts = words(name)
    if len(parts) > 1 and parts[-1] in _UNIT_WORDS:
        end = -2 if len(parts) > 2 and parts[-2] in ("in", "en", "i") else -1
        stem, unit = "".join(parts[:end]), _UNIT_WORDS[parts[-1]]
        return stem, "" if stem.endswith("13") and unit == "m" else unit  # "d 1.3 m" names the height of measurement.
    joined = "".join(parts)
    return (glued[1], glued[2]) if (glued := _GLUED.fullmatch(joined)) else (joined, "")


def names_a_class(name: str) -> bool:
    return bool(re.search("class|klass|stufe|luokka", bare(name)))


def bare(name: str) -> str:
    return split_unit(name)[0]


@lru_cache(maxsize=_KEPT)
def ranks(name: str) -> dict[str, int]:
    """The fields that a column of this name may hold. The lower a rank, the surer it is."""
    found = (
        (field, rank)
        for field, patterns in _PATTERNS.items()
        for rank, pattern in reversed(list(enumerate(patterns)))
        if pattern.fullmatch(bare(name))
    )
    return dict(found)
