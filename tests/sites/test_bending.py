"""Trees against beam theory, and against ForestGALES's breaking and uprooting moments."""

import json
import math

import numpy as np
import pytest
from scipy.linalg import eigh

import worksite as ws
from audit import Audit
from rig import FAR_TREE, Rig, site_on, tract_of
from worksite.app.site_result import result_of
from worksite.cab.looks import Looks, parts_of
from worksite.collision.tables import AWAKE, DEFERRED, STATIC
from worksite.forest.form import TreeForm
from worksite.forest.strength import breaking_moment
from worksite.geometry.vectors import X_AXIS, ZERO, Vec3, cross
from worksite.kernel import NONE
from worksite.recording.stage import Cursor
from worksite.site.stored.wood import restore_wood, wood_to_json
from worksite.timber.species import Species

SPRUCES = [(0.25, 20), (0.4, 27), (0.12, 11)]
ELASTICITY, GRAVITY = 6.3e9, 9.81


class TrueBeam:
    """Euler and Bernoulli's, in 300 slices, clamped at a height. Upright, its weight makes it softer."""

    def __init__(self, form, clamp=0.0, upright=True):
        edges = np.linspace(clamp, form.height, 301)
        self.heights = (edges[1:] + edges[:-1]) / 2
        diameters, step = form.taper.diameters(self.heights), edges[1] - edges[0]
        self.masses = 850 * math.pi / 4 * diameters**2 * step
        self.masses += np.histogram(form.branches.starts[:, 2], edges, weights=form.branches.masses)[0]
        self.arms = np.maximum(self.heights[:, None] - self.heights, 0.0)  # from each slice's turn to each one's place
        carried = self.masses @ self.arms
        self.stiffness = np.diag(ELASTICITY * math.pi / 64 * diameters**4 / step)
        self.stiffness -= upright * GRAVITY * np.minimum.outer(carried, carried)

    def deflection(self, forces, height):
        return np.interp(height, self.heights, self.arms @ np.linalg.solve(self.stiffness, forces @ self.arms))

    def under(self, force, height):
        turns = np.linalg.solve(self.stiffness, force * np.maximum(height - self.heights, 0.0))
        return np.interp(height, self.heights, self.arms @ turns)

    def frequency(self):
        inertia = self.arms.T @ (self.arms * self.masses[:, None])
        return eigh(inertia, self.stiffness, eigvals_only=True)[-1] ** -0.5 / math.tau


def lone(dbh, height):
    site = site_on(tract_of((0, 0, dbh, height)))
    site.forest.bend(tree := site.forest.trees[0])
    return site, tree


def load(site, tree, height, force):
    """Along x, for 0.05 s."""
    site.forest.bend(tree)
    site.engine.wake(index := tree.body_at(height))
    body = site.engine.bodies[index]
    body.force, body.torque = X_AXIS * force, cross(tree.point_at(height) - body.centre, X_AXIS * force)
    site.step(5)
    body.force = body.torque = ZERO


def pull(site, tree, height, force, seconds):
    """With a force that rises smoothly for half of the time."""
    for step in range(round(seconds * 20)):
        share = math.sin(math.pi / 2 * min(step / 10 / seconds, 1)) ** 2
        load(site, tree, height, force * share)


def frequency_of(site, reading):
    trace = []
    for _ in range(1000):
        site.step()
        trace.append(reading())
    peaks = 1 + np.flatnonzero((np.diff(trace)[:-1] > 0) & (np.diff(trace)[1:] <= 0))
    return 100 / (peaks[1] - peaks[0]), trace[peaks[0]] / trace[peaks[1]]


@pytest.mark.parametrize("size", SPRUCES)
@pytest.mark.parametrize("share", [0.35, 0.5, 0.65, 0.8])
def test_a_pulled_tree_gives_as_a_beam_does(size, share):
    site, tree = lone(*size)
    beam, height = TrueBeam(tree.form), share * size[1]
    wanted = 0.02 * height * share
    pull(site, tree, height, wanted / beam.under(1.0, height), 40)
    assert tree.point_at(height).x == pytest.approx(wanted, rel=0.05)


@pytest.mark.parametrize("size", SPRUCES)
def test_it_sways_at_a_beams_first_frequency_and_dies_down(size):
    site, tree = lone(*size)
    beam, height = TrueBeam(tree.form), 0.7 * size[1]
    pull(site, tree, height, 0.4 / beam.under(1.0, height), 10)
    frequency, decay = frequency_of(site, lambda: tree.point_at(height).x)
    assert frequency == pytest.approx(beam.frequency(), rel=0.05)
    assert 0.05 < math.log(decay) / math.tau < 0.1


@pytest.mark.parametrize("fed", [0.0, 5.0, 9.0])
def test_a_stem_that_is_held_level_sags_and_whips_as_a_cantilever(fed):
    """In a twentieth of gravity, so that the sag is small enough for the theory."""
    site, tree = lone(0.3, 22)
    engine, forest = site.engine, site.forest
    forest.take(tree, 0)
    forest.cutting.fell(tree, 0.2, 0)
    engine.store.set_state(tree.row.body, STATIC)
    engine.skeleton.gravity, tree.row.held_to = ZERO, 1.5 + fed
    site.step(100)
    engine.skeleton.gravity = Vec3(GRAVITY / 20, 0.0, 0.0)
    for body in tree.bodies:
        engine.wake(body)
    beam, gauge = TrueBeam(tree.form, 1.5 + fed, upright=False), 0.9 * 22
    frequency, _ = frequency_of(site, lambda: tree.point_at(gauge).x)
    site.step(3000)
    assert frequency == pytest.approx(beam.frequency(), rel=0.05)
    assert tree.point_at(gauge).x == pytest.approx(beam.deflection(beam.masses * GRAVITY / 20, gauge), rel=0.05)


def moment_about(site, tree, level, force, height):
    """N·m, of a pull and of the weight of all above a hinge."""
    pivot, bodies = tree.point_at(level), [body for body, (lower, _) in tree.spans.items() if lower >= level]
    weight = sum(
        GRAVITY * body.mass * (body.centre.x - pivot.x) for body in map(site.engine.bodies.__getitem__, bodies)
    )
    return weight + force * (tree.point_at(height).z - pivot.z)


def pull_to_failure(site, tree, height, level, strength):
    """Slowly. Returns the moment about a level, N·m, that it bore over its last 3 s."""
    borne = []
    for step in range(12000):
        load(site, tree, height, force := strength / (height - level) * step / 2500)
        if tree.row.is_broken:
            return np.median(borne[-60:])
        borne.append(moment_about(site, tree, level, force, height))
    raise AssertionError("It never failed.")


def test_the_spruce_of_forestgales_breaks_at_50_knm():
    assert breaking_moment(TreeForm(Species.SPRUCE, 0.25, 20, (0,)), 1.3) == pytest.approx(50e3, rel=0.01)


@pytest.mark.parametrize("height", [3.0, 8.0])
def test_it_is_uprooted_at_51_knm(height):
    site, tree = lone(0.25, 20)
    assert pull_to_failure(site, tree, height, 0.0, 51e3) == pytest.approx(51e3, rel=0.05)
    assert not tree.is_standing and tree.stump_height < 0.05
    site.step(2000)
    assert tree.is_down and site.forest.mass_error() < 1e-12
    assert not np.any(site.engine.space.colliders.array["state"] == AWAKE)


@pytest.mark.parametrize(
    ("size", "height", "section"), [((0.25, 20), 17, 3), ((0.25, 20), 19.5, 4), ((0.2, 22), 11, 1)]
)
def test_a_stem_breaks_where_it_reaches_its_rupture_stress(size, height, section):
    site, tree = lone(*size)
    level = tree.levels.ends[section]
    strength = 36e6 * 0.9 * math.pi / 32 * tree.form.taper.diameter(level) ** 3
    assert pull_to_failure(site, tree, height, level, strength) == pytest.approx(strength, rel=0.05)
    assert (tree.is_standing, tree.row.top) == (True, level) if section > 1 else tree.stump_height == level
    site.step(4000)
    assert not site.forest.slash.tops and site.forest.mass_error() < 1e-12
    assert not np.any(site.engine.space.colliders.array["state"] == AWAKE)


def test_a_tree_that_has_lost_its_top_is_stored_and_harvested(tmp_path):
    site = site_on(tract_of((0, 0, 0.3, 22)))
    site.add()
    site.forest.bend(tree := site.forest.trees[0])
    pull_to_failure(site, tree, 20, 12, 15e3)
    site.step(20)
    again = ws.Site.load(site.write(tmp_path))
    assert again.forest.mass() == pytest.approx(site.forest.first_mass, rel=1e-12) and again.forest.slash.tops
    assert again.forest.trees[0].point_at(10) == pytest.approx(tree.point_at(10), abs=1e-9)
    again.step(1000)
    again.seats[0].automatic()
    again.step(9000)
    assert len(again.logs) >= 2 and max(log.start + log.length for log in again.logs) < tree.row.top < 20
    assert again.forest.mass_error() < 1e-12


def test_a_pushed_tree_sways_alone_and_then_costs_nothing_again():
    rig = Rig((8, 0, 0.22, 20), (8.5, 1.6, 0.22, 20), FAR_TREE)
    engine, audit, looks = rig.engine, Audit(rig.site), Looks(rig.site)
    bodies, (tree, beside, far) = engine.body_count, rig.forest.trees
    rig.run(2, grip=True)
    rig.move_head(6.5, 5.0, 1, seconds=6)
    rig.move_head(8.3, 5.0, 1, seconds=4)
    assert tree.point_at(20).x > 8.15 and not beside.hinges

    looks.stage.capture(0.0, b"{}")
    things = [json.loads(thing) for thing in looks.stage.frame(Cursor()).things]
    shown = [thing["look"] for thing in things if thing.get("name") == "tree 1"]
    assert sorted(look["to"] for look in shown) == pytest.approx(tree.levels.ends[1:], abs=1e-3)
    assert all(parts_of(look) for look in shown)

    rig.move_head(5.0, 3.0, 1, seconds=40)
    assert engine.body_count == bodies and len(engine.state.joints) == 0 and tree.point_at(20) == (8, 0, 20)
    assert engine.space.colliders[tree.row.body].state == STATIC
    assert engine.store.volumes(far.row.body)["kind"].tolist() == [DEFERRED]
    assert audit.gained < 300 and rig.forest.mass_error() < 1e-12


def test_a_tree_that_the_machine_pushes_over_counts_as_damaged():
    rig = Rig((9, 1.15, 0.14, 13), FAR_TREE)
    rig.run(12, drive=0.7)
    assert not rig.tree.is_standing and rig.tree.row.cut_by == NONE
    assert [tree.tree for tree in result_of(rig.site, "stopped").skipped] == [1]
    assert (rig.seat.scores["damaged_trees"], rig.seat.scores["trees"]) == (1, 0)
    assert rig.forest.mass_error() < 1e-12


def test_a_falling_tree_brushes_past_a_neighbour_and_sets_it_swaying():
    rig = Rig((8, 0, 0.3, 23), (14, 1.1, 0.22, 20))
    neighbour = rig.forest.trees[1]
    rig.fell()
    assert rig.tree.is_down and neighbour.is_standing and neighbour.hinges and not neighbour.row.is_broken


def test_a_bent_stem_is_stored_as_it_is(tmp_path):
    rig = Rig((4.5, 5.5, 0.26, 22))
    rig.fell(turn=-1.1)
    rig.move_head(rig.boom.head, 3.0, seconds=5)
    rig.run(2, feed=1, length=4.3)
    straight = rig.tree.body.position + rig.tree.axis * 22
    assert math.dist(rig.tree.point_at(22), straight) > 0.3
    tree = ws.Site.load(rig.site.write(tmp_path)).forest.trees[0]
    assert list(tree.spans.values()) == list(rig.tree.spans.values())
    for height in (2, 10, 15, 22):
        assert tree.point_at(height) == pytest.approx(rig.tree.point_at(height), abs=1e-6)


@pytest.mark.parametrize("size", [(0.08, 25), (0.01, 1.5), (0.03, 8), (1.5, 50)])
def test_a_tree_of_any_shape_stands_by_itself(size):
    site, tree = lone(*size)
    site.engine.bodies[tree.bodies[-1]].velocity = X_AXIS * 0.5
    site.step(6000)
    assert tree.is_standing and not tree.hinges and not tree.row.is_broken


def test_a_lodged_tree_sleeps_with_those_that_hold_it_and_stays_so_when_stored():
    tract = tract_of((0, 0, 0.2, 18), (3, 0.17, 0.3, 22), (3, -0.17, 0.3, 22))
    site, again = site_on(tract), site_on(tract)
    forest, tree = site.forest, site.forest.trees[0]
    forest.bend(tree)
    pull_to_failure(site, tree, 3.0, 0.0, 25e3)
    site.step(9000)
    assert not tree.is_down and any(holder.hinges for holder in forest.trees[1:])
    assert not np.any(site.engine.space.colliders.array["state"] == AWAKE)
    restore_wood(again.forest, wood_to_json(forest))
    again.step(500)
    assert again.forest.trees[0].point_at(18) == pytest.approx(tree.point_at(18), abs=0.01)


def test_a_tree_can_be_held_anywhere_up_to_and_past_its_tip():
    site, tree = lone(0.12, 11)
    site.forest.take(tree, 0)
    site.forest.cutting.fell(tree, 0.2, 0)
    for height in np.linspace(11.5, 10.0, 60):
        tree.row.held_to = height
        site.step()
    assert tree.bodies == [tree.row.body] and site.forest.mass_error() < 1e-12
