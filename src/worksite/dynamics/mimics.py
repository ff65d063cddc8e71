"""Joints that mimic others. A stiff spring ties each to its leader, so that forces pass both ways."""

from worksite.dynamics.couplings import add_body, add_spring, finish_sides, side_for, start_coupling
from worksite.dynamics.joints import LIMIT_STIFFNESS
from worksite.dynamics.nodes import new_speed
from worksite.dynamics.spring_joints import joint_row, mount_body
from worksite.dynamics.tables import State
from worksite.geometry.blocks import unit6
from worksite.kernel import LANES, NONE, dot6, entry, inner
from worksite.model.tables import FIXED, LinkRow


@inner
def watch_joint(state: State, link: LinkRow, factor: float) -> None:
    """Add a multiple of a joint's speed to the first component of what the last coupling watches."""
    skeleton, last = state.skeleton, len(state.couplings) - 1
    if link.sprung != FIXED:
        first, point = len(state.sides), skeleton.bodies[link.body].position
        own = start_coupling(state)  # It only lends its sides.
        add_body(state, own, link.body, point, factor)
        if link.mount != NONE:
            add_body(state, own, mount_body(skeleton, link), point, -factor)
        for index in range(first, len(state.sides)):
            by_dof = state.sides[index].by_dof
            for k in range(LANES):
                by_dof[k] = unit6(0) * dot6(by_dof[k], joint_row(skeleton, link))
        state.couplings[last].sides += own.sides
        state.couplings.resize(last + 1)
    elif not link.kinematic:
        row = link.last_dof - skeleton.chains[link.chain].first_dof
        side = side_for(state, state.couplings[last], state.chain_nodes[link.chain] + row // LANES)
        side.by_dof[row % LANES] += unit6(0) * factor


@entry
def couple_mimics(state: State, sprung: bool) -> None:
    """Those among links that hang on springs, or else those within chains."""
    links = state.skeleton.links
    for place in range(len(state.skeleton.followers)):
        link = links[state.skeleton.followers[place]]
        if not link.kinematic and (link.sprung != FIXED) == sprung:
            start_coupling(state)
            leader = links[link.leader]
            watch_joint(state, link, 1.0)
            watch_joint(state, leader, -link.ratio)
            coupling = state.couplings[len(state.couplings) - 1]
            finish_sides(state, coupling)
            coupling.is_tie = not sprung
            stretch = link.q - link.ratio * leader.q - link.offset
            stiffness, damping_time = (link.stiffness, link.damping_time) if sprung else (LIMIT_STIFFNESS, 0.0)
            add_spring(state, coupling, unit6(0), stretch, stiffness, damping_time)


@inner
def follow_leaders(state: State) -> None:
    """A kinematic joint just goes where its leader says. One with dynamics is about to move at its solved speed."""
    skeleton = state.skeleton
    for place in range(len(skeleton.followers)):
        link = skeleton.links[skeleton.followers[place]]
        if link.kinematic:
            leader = skeleton.links[link.leader]
            place_of_leader, speed = leader.q, leader.qd
            if not leader.kinematic and leader.sprung == FIXED:
                speed = new_speed(state, leader.chain, leader.last_dof)
                place_of_leader += state.dt * speed
            link.q, link.qd = link.ratio * place_of_leader + link.offset, link.ratio * speed
