"""What collides with what, and the materials of the forest.

Two trees meet on their second level (trunk and crown). A tool meets a tree on its third (stem
sections and branches). Loose branches pass through each other, as brush interlaces.
"""

from dataclasses import replace

from worksite.model.contact_bits import IMPORTED
from worksite.model.material import Material

OTHER, GROUND, CARRIER, CRANE, TOOL, TRUNK, CROWN, STEM, BRANCH, TIMBER, BRUSH, TONG = (1 << bit for bit in range(12))

_MEETINGS = {
    OTHER: OTHER | GROUND | CARRIER | CRANE | TOOL | STEM | TIMBER | BRUSH,  # whatever a user adds to the world
    GROUND: CARRIER | CRANE | TOOL | CROWN | STEM | TIMBER | BRUSH,
    CARRIER: CARRIER | CRANE | TOOL | STEM | TIMBER | BRUSH,
    CRANE: CRANE | TOOL | STEM | TIMBER,
    TOOL: TOOL | STEM | BRANCH | TIMBER | BRUSH,
    TRUNK: TRUNK | CROWN,
    CROWN: CROWN,
    STEM: TIMBER | BRUSH,
    BRANCH: 0,
    TIMBER: TIMBER | BRUSH,  # logs, stumps and stones
    BRUSH: 0,  # loose branches
}
MASKS = {
    layer: meets | sum(other for other, theirs in _MEETINGS.items() if theirs & layer)
    for layer, meets in _MEETINGS.items()
}
MASKS = {layer: mask | TONG if mask & TOOL else mask for layer, mask in MASKS.items()} | {TONG: MASKS[TOOL] | TONG}
MASKS = {layer: mask | IMPORTED if mask & OTHER else mask for layer, mask in MASKS.items()}  # Users add MJCF too.

SOIL = Material(friction=0.9, stiffness=3e6, damping=3e3)
SOIL_UNDER_WOOD = replace(SOIL, friction=0.8, rolling_resistance=0.7)  # a log rests on 35°, but a wheel must roll
HUMUS = Material(friction=0.3, stiffness=5e4, damping=1e3)  # as the thin points of tongs and knives cut into it
LOG = Material(friction=0.5, stiffness=4e6, damping=2e3, rolling_resistance=0.05)  # on another, or on steel
STUMP = Material(friction=0.6, stiffness=4e6, damping=2e3)
LIVE_BRANCH = Material(friction=0.2, stiffness=150.0)  # it bends aside
LOOSE_BRANCH = Material(friction=0.9, stiffness=4e3, damping=40.0, rolling_resistance=3.0)  # twigs stop it rolling
