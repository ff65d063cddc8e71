"""The ways in which a run can go wrong, by its `ended`."""

ACCIDENTS = {
    "tipped": "The machine tipped over",
    "bogged": "The machine bogged down in soft ground",
    "struck": "A worker was struck",
    "diverged": "The simulation diverged",
}
FAILURES = ACCIDENTS | {"stuck": "The machine got stuck"}
