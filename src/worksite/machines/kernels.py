"""The built-in parts' entry points, for compiling them before a site needs them."""

from typing import Any

from worksite.dynamics.mimics import couple_mimics
from worksite.dynamics.spring_joints import advance_spring_joints, couple_spring_joints
from worksite.kernel import Entry
from worksite.machines.bunk import list_load
from worksite.machines.carrier import actuate_carrier, sense_carrier
from worksite.machines.crane import actuate_crane, sense_crane
from worksite.machines.grapple import actuate_grapple, sense_grapple
from worksite.machines.harvester_head.jaws import height_at_level, misfit
from worksite.machines.harvester_head.step import actuate_head, read_head, sense_head
from worksite.machines.hydraulics.step import actuate_hydraulics
from worksite.machines.tyres import actuate_tyres, sense_tyres

FORWARDING: tuple[Entry[Any, Any], ...] = (couple_mimics, actuate_grapple, sense_grapple, list_load)
KERNELS: tuple[Entry[Any, Any], ...] = (
    *(couple_spring_joints, advance_spring_joints),
    *(actuate_carrier, sense_carrier, actuate_tyres, sense_tyres, actuate_crane, sense_crane, actuate_hydraulics),
    *(actuate_head, read_head, height_at_level, misfit, sense_head),
)
