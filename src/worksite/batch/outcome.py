"""What one run of a sweep comes to."""

from typing import Any

Row = dict[str, Any]


def failed(reason: str) -> Row:
    """Of a run that did not come to an end, and so is tried again when the sweep is."""
    return {"status": "failed", "reason": reason, "ended": "error"}
