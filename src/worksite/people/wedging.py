"""Giving way fails when the one who is asked stands in a corner. This frees whoever is held fast."""

from worksite.kernel import inner
from worksite.navigation.plane import span
from worksite.people.tables import Agent

_HELD = 0.05  # m/s
_PATIENCE, _FREEING_TIME = 2.0, 1.2  # s
_GOLDEN_ANGLE = 2.39996  # rad: its multiples never repeat a heading
PRECEDENCE, _PRECEDENCE_TIME = 1e-4, 6.0  # of its priority, and s


@inner
def note_wedging(agent: Agent, index: int, dt: float) -> None:
    """One who is held fast tries another heading for a moment, or, if it was giving way, is given way to."""
    if agent.wedged < 0.0:
        agent.wedged = min(agent.wedged + dt, 0.0)
    elif agent.is_pressed and span(agent.velocity) < _HELD:
        agent.wedged += dt
    else:
        agent.wedged = max(agent.wedged - dt, 0.0)
    agent.precedence = max(agent.precedence - dt, 0.0)
    if agent.wedged > _PATIENCE and agent.is_yielding and not agent.arrived:
        agent.wedged, agent.precedence = 0.0, _PRECEDENCE_TIME
    elif agent.wedged > _PATIENCE:
        agent.wedged, agent.way_out = -_FREEING_TIME, agent.way_out + _GOLDEN_ANGLE * (1 + index % 3)
