"""In which work element a run lost most time."""

from worksite.scoring.catalogue import ELEMENTS, Scores

_WORTH_SAYING = 0.5  # s
_ADVICE = {
    "moving_s": "Stop where several trees are within reach.",
    "boom_out_s": "Slew, reach and lower together, and turn the head on the way.",
    "felling_s": "Saw as soon as the jaws are shut, and tilt at once towards a gap.",
    "processing_s": "Keep the butt clear of the ground, and saw as soon as the feed stops.",
    "other_s": "The machine stood idle. Plan each move while you make the one before.",
}


def where_time_went(mine: Scores, automatic: Scores | None) -> str:
    """Per tree if both have felled some, and otherwise in all."""
    if not (total := mine.get("time_s")):
        return "No work was done."
    if automatic is None:
        longest = max(ELEMENTS, key=lambda key: mine[key] or 0)
        return (
            f"The longest work element was {ELEMENTS[longest].lower()}: {(mine[longest] or 0) / total:.0%} of the time."
        )
    if automatic["trees"] and not mine["trees"]:
        return "No tree was felled, so there is no time a tree to compare."
    per_tree = bool(mine["trees"] and automatic["trees"])
    own, other = (
        {key: (run[key] or 0) / ((run["trees"] or 1) if per_tree else 1) for key in ELEMENTS}
        for run in (mine, automatic)
    )
    worst = max(ELEMENTS, key=lambda key: own[key] - other[key])
    if own[worst] - other[worst] < _WORTH_SAYING:
        return "No work element took longer than the automatic operator's."
    return (
        f"Most time was lost in “{ELEMENTS[worst].lower()}”: {own[worst]:.1f} s{' a tree' * per_tree}, "
        f"against the automatic operator's {other[worst]:.1f} s. {_ADVICE[worst]}"
    )
