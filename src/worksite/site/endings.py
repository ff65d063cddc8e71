"""The ways in which a run can go wrong, by its `ended`."""

ACCIDENTS = {"tipped": "The machine tipped over", "diverged": "The simulation diverged"}
FAILURES = ACCIDENTS | {"stuck": "The machine got stuck"}
