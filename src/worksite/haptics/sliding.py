"""The proxy's move towards its goal (Ruspini et al., 1997), with friction (Hayward and Armstrong, 2000).

It goes straight until it meets something, then along the planes that it has met. After a slide it
forgets them and falls again, so it follows curves and never keeps a plane that it has left.
"""

from worksite.geometry.vectors import ZERO, Vec3, norm, unit
from worksite.haptics.casting import cast
from worksite.haptics.shading import shaded_goal
from worksite.haptics.supports import NO_WAY, add_hit, allowed_point, note_loads, onto_planes
from worksite.haptics.tables import SKIN, Stylus
from worksite.kernel import entry, inner

_CASTS = 40  # in a tick, at most
_SUNK = 0.1 * SKIN  # m under the skin
_ENOUGH = 0.05  # of a slide over a curved surface: a shorter one after it can wait for the next tick
_NO_WAY_LEFT = 1e-12  # m


@inner
def _ends_of_slide(stylus: Stylus, goal: Vec3) -> tuple[Vec3, Vec3, float]:
    """Where it stands on the true surface, where it would go without friction, and the sum of the planes' loads."""
    aim, here, load = goal, stylus.place, 0.0
    for shading in range(2):
        end, chosen = allowed_point(stylus, aim, 0.0)
        if chosen == NO_WAY:
            return here, here, 0.0
        here, load = onto_planes(stylus, chosen, stylus.place, 0.0)[0], note_loads(stylus, chosen, aim)
        stylus.normal, stylus.depth = unit(end - aim, ZERO), norm(end - aim)
        if shading or not stylus.shaded or chosen == 0:
            break
        aim = shaded_goal(stylus, goal, here, stylus.normal)
    return here, end, load


@inner
def _rise(stylus: Stylus) -> None:
    """A proxy that came in under the skin goes up to it first, or it would trip on the next edge."""
    raised, chosen = allowed_point(stylus, stylus.place, SKIN)
    if chosen != NO_WAY and norm(raised - stylus.place) > _SUNK and not cast(stylus, stylus.place, raised, False):
        stylus.place = raised


@entry
def slide(stylus: Stylus, goal: Vec3) -> None:
    """Leaves it in `place` and `shown`, with the supports that it rests on."""
    friction, slid = stylus.dynamic_friction if stylus.slipping else stylus.static_friction, False
    enough = 0.0
    stylus.supports.resize(0)
    for _ in range(_CASTS):
        here, end, load = _ends_of_slide(stylus, goal)
        way, stylus.shown = norm(end - here), here
        if load > 0.0 and way <= friction * load + _NO_WAY_LEFT:
            break
        wanted = end + (here - end) * (stylus.dynamic_friction * load / way) if load > 0.0 else end
        is_smooth = len(stylus.supports) == 1
        if load > 0.0 and is_smooth and way <= friction * load + enough:
            stylus.shown = wanted
            break
        target, chosen = allowed_point(stylus, wanted, SKIN)
        if chosen == NO_WAY:
            break
        if norm(target - stylus.place) < _NO_WAY_LEFT:  # Only the skin of another plane is in the way.
            stylus.shown = wanted
            break
        start, friction = stylus.place, stylus.dynamic_friction if load > 0.0 else friction
        if cast(stylus, start, target, False):
            stylus.place = start + (target - start) * stylus.free_fraction
            stylus.shown = stylus.place
            add_hit(stylus)
            _rise(stylus)
        else:
            stylus.place, stylus.shown = target, wanted
            if load == 0.0:
                break
            enough = max(enough, _ENOUGH * norm(target - start)) if is_smooth else 0.0
            stylus.supports.resize(0)
        slid |= load > 0.0
    stylus.slipping = slid
