"""What one run of a sweep comes to."""

from typing import Any

from worksite.scoring.catalogue import HARVESTERS_OWN, SCORES, Score

Row = dict[str, Any]
FORWARDING = "forwarding."  # before the forwarder's scores
COLUMNS = {  # that can be plotted
    **SCORES,
    "stem_m3": Score("Mean stem", "m³", 2),
    **{
        FORWARDING + key: score._replace(label=f"Forwarding: {score.label.lower()}")
        for key, score in SCORES.items()
        if key not in HARVESTERS_OWN
    },
}


def failed(reason: str) -> Row:
    """Of a run that did not come to an end, and so is tried again when the sweep is."""
    return {"status": "failed", "reason": reason, "ended": "error"}
