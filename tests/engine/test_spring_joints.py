"""The one kind of joint outside a chain, the world's events, and ids."""

import pytest

import worksite as ws
from worksite.dynamics.plugin import Plugin
from worksite.dynamics.springs import spring_joint
from worksite.dynamics.tables import BROKE
from worksite.kernel import NONE

G = 9.81


class Listener(Plugin):
    def __init__(self, world):
        self.world, self.heard = world, []
        world.engine.plug_in(self)

    def handle(self, event):
        self.heard.append((event.kind, event.slot, event.generation, self.world.time))


def hung(**figures):
    """10 kg from the origin."""
    world = ws.World(dt=0.001)
    ball, listener = world.add_body(ws.Sphere(0.1), mass=10), Listener(world)
    joint = world.engine.add_joint(spring_joint(ball.index, NONE).set(stiffness=1e4, damping=2000.0, **figures))
    return world, ball, joint, listener.heard


def test_it_stretches_by_hookes_law_and_holds_below_its_strength():
    world, ball, _, heard = hung(breaking_force=12 * G)
    world.step(3000)
    assert ball.position[2] == pytest.approx(-10 * G / 1e4, rel=1e-3) and not heard


@pytest.mark.parametrize("limit", [{"breaking_force": 9 * G}, {"breaking_stretch": 0.005}])
def test_it_breaks_once_and_the_body_then_falls_freely(limit):
    world, ball, joint, heard = hung(**limit)
    world.step(1000)
    ((kind, *named, time),) = heard
    assert (kind, tuple(named)) == (BROKE, joint) and not list(world.engine.joints())
    assert -ball.velocity[2] == pytest.approx(G * (1 - time), abs=0.06)


def test_it_slips_at_its_greatest_force():
    world, ball, _, heard = hung(max_force=4 * G)
    world.step(1000)
    assert -ball.velocity[2] == pytest.approx(0.6 * G, rel=0.01) and not heard


def test_a_stale_id_touches_nothing_that_has_taken_its_row():
    world, ball, old, _ = hung()
    engine, body = world.engine, world.engine.id_of(ball.index)
    world.remove(ball)
    other = world.add_body(ws.Sphere(0.1))
    new = engine.add_joint(spring_joint(other.index, NONE))
    engine.remove_joint(old)
    assert (new.slot, other.index) == (old.slot, body.slot)
    assert len(list(engine.joints())) == 1 and not engine.is_alive(body)
