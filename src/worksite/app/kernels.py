"""The kernels that a site needs beyond the engine's, so that they are compiled before its first step."""

from worksite.cab.gauges import read_dials
from worksite.cab.head_gauges import read_head_dials
from worksite.dynamics.chain_step import drift_chain
from worksite.dynamics.cutting import part_bodies
from worksite.dynamics.passivity import energy_allowed, slow_joints
from worksite.dynamics.spring_joints import advance_spring_joints, couple_spring_joints, unjoin
from worksite.forest.hinges import sense_bending, tune_hinges
from worksite.forest.soil import spread_slash, survey_road
from worksite.forest.tables import ground_height
from worksite.kernel.entries import Kernels
from worksite.machines.harvester_head.jaws import height_at_level
from worksite.machines.kernels import FORWARDING as FORWARDER_PARTS
from worksite.machines.kernels import KERNELS as MACHINES
from worksite.model.impulse import restore_momentum
from worksite.model.rigid_body import fill_masses_and_biases
from worksite.operators.fending import fend_off, room_behind
from worksite.operators.forwarding.easing import ease_levers
from worksite.operators.forwarding.grab_search import find_grab
from worksite.operators.forwarding.route_search import find_route
from worksite.recording.poses import follow_bodies, list_poses
from worksite.scoring.effort import read_effort
from worksite.scoring.time_study import add_to_trace, note_fellings, sense_work
from worksite.timber.bucking import KERNELS as BUCKING

KERNELS = (
    *MACHINES,
    sense_bending,
    tune_hinges,
    ground_height,
    spread_slash,
    survey_road,
    read_effort,
    note_fellings,
    add_to_trace,
    sense_work,
    follow_bodies,
    list_poses,
    fend_off,
    room_behind,
    read_dials,
    read_head_dials,
    *BUCKING,
)
_FOR_GRIPPING: Kernels = (height_at_level, couple_spring_joints, advance_spring_joints)
_FOR_FELLING: Kernels = (*_FOR_GRIPPING, part_bodies, restore_momentum, *BUCKING, unjoin)
_FOR_OPERATOR: Kernels = (fend_off, room_behind)
_SELDOM: Kernels = (spread_slash, drift_chain, energy_allowed, slow_joints, fill_masses_and_biases, survey_road)
NEEDED_LATER = (*_FOR_FELLING, *_FOR_OPERATOR, *_SELDOM)  # in this order, from when a driver has come to a tree
FORWARDING = (*FORWARDER_PARTS, ease_levers, find_grab, find_route)  # compiled once a forwarder comes
