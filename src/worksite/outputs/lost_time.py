"""In which work element a run lost most time."""

from collections.abc import Mapping
from typing import NamedTuple

from worksite.scoring.catalogue import ELEMENTS, HAULING_ELEMENTS, Scores

_WORTH_SAYING = 0.5  # s
_IDLE = "The machine stood idle. Plan each move while you make the one before."


class Study(NamedTuple):
    """How the time of one kind of machine is divided and compared."""

    elements: Mapping[str, str]
    output: str  # the score for each unit of which times are compared
    unit: str
    fruitless: str  # what is said of a run with no output
    advice: Mapping[str, str]

    def is_by_unit(self, *runs: Scores) -> bool:
        return all(run.get(self.output) for run in runs)

    def seconds(self, run: Scores, by_unit: bool) -> dict[str, float]:
        return {key: (run.get(key) or 0) / ((run[self.output] or 1) if by_unit else 1) for key in self.elements}


HARVESTING = Study(
    ELEMENTS,
    "trees",
    "a tree",
    "No tree was felled, so there is no time a tree to compare.",
    {
        "moving_s": "Stop where several trees are within reach.",
        "boom_out_s": "Slew, reach and lower together, and turn the head on the way.",
        "felling_s": "Saw as soon as the jaws are shut, and tilt at once towards a gap.",
        "processing_s": "Keep the butt clear of the ground, and saw as soon as the feed stops.",
        "other_s": _IDLE,
    },
)
HAULING = Study(
    HAULING_ELEMENTS,
    "volume_m3",
    "for each m³",
    "Nothing was brought to the landing, so there is no time for each m³ to compare.",
    {
        "driving_empty_s": "Take the shortest road out, and come back only with a full load.",
        "loading_s": "Take a whole pile at its middle, and turn the grapple on the way.",
        "driving_while_loading_s": "Stop where several piles are within reach.",
        "driving_loaded_s": "Load towards the landing, and fill the bunk.",
        "unloading_s": "Stop beside the stack, fill the grapple, and keep products apart in the bunk.",
        "other_s": _IDLE,
    },
)


def where_time_went(mine: Scores, automatic: Scores | None, study: Study = HARVESTING) -> str:
    """For each tree or m³ if both have some, and otherwise in all."""
    names = {key: name.lower() for key, name in study.elements.items()}
    if not (total := mine.get("time_s")):
        return "No work was done."
    if automatic is None:
        longest = max(names, key=lambda key: mine[key] or 0)
        return f"The longest work element was {names[longest]}: {(mine[longest] or 0) / total:.0%} of the time."
    if automatic[study.output] and not mine[study.output]:
        return study.fruitless
    by_unit = study.is_by_unit(mine, automatic)
    own, other = study.seconds(mine, by_unit), study.seconds(automatic, by_unit)
    worst = max(names, key=lambda key: own[key] - other[key])
    if own[worst] - other[worst] < _WORTH_SAYING:
        return "No work element took longer than the automatic operator's."
    return (
        f"Most time was lost in “{names[worst]}”: {own[worst]:.1f} s{f' {study.unit}' * by_unit}, "
        f"against the automatic operator's {other[worst]:.1f} s. {study.advice[worst]}"
    )
