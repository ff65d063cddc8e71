import numpy as np
import pytest
from shapely import box

import crowds
from worksite.people.limits import TOP_SPEED_RATIO
from worksite.people.steering import ACCELERATION

SEEDS = range(10)


def assert_all_is_well(outcome, within=120.0):
    assert outcome.arrivals.max() <= within
    assert outcome.overlap < 1e-6 and outcome.in_wall < 1e-6


@pytest.mark.parametrize("seed", SEEDS)
def test_250_cross_a_circle(seed):
    assert_all_is_well(crowds.circle(seed))


@pytest.mark.parametrize("seed", SEEDS)
def test_100_leave_by_a_door(seed):
    assert_all_is_well(outcome := crowds.door(seed))
    assert 1.0 <= crowds.flow(outcome) <= 1.9


@pytest.mark.parametrize("seed", SEEDS)
def test_20_against_20(seed):
    assert_all_is_well(crowds.counterflow(seed, leave=seed % 2 == 1))


def test_rimea_1():
    assert 26 <= crowds.rimea_1() <= 34


def test_rimea_6():
    assert_all_is_well(crowds.rimea_6(0), 40)


def test_rimea_9():
    two, four = (crowds.rimea_9(0, exits, measure=False).arrivals.max() for exits in (2, 4))
    assert 0.45 <= four / two <= 0.58


@pytest.mark.parametrize("density", [0.5, 2.0, 4.0])
def test_speed_falls_with_density_as_weidmann_found(density):
    assert crowds.speed_at(density, inner=5.0) == pytest.approx(crowds.weidmann(density), abs=0.15)


def test_two_who_meet_head_on_step_aside_early_and_within_limits():
    ends = np.array([(-8.0, 0), (8, 0)])
    outcome = crowds.run(box(-10, -3, 10, 3), ends, ends[::-1])
    assert_all_is_well(outcome, 16 / 1.34 + 1.6)
    velocities = np.diff(outcome.tracks, axis=0) / outcome.dt
    assert np.linalg.norm(velocities, axis=2).max() <= TOP_SPEED_RATIO * 1.34
    assert np.linalg.norm(np.diff(velocities, axis=0), axis=2).max() / outcome.dt <= ACCELERATION + 1e-6
    apart = outcome.tracks[:, 1] - outcome.tracks[:, 0]
    assert apart[np.argmax(apart[:, 0] < 2), 1] > 0.1, "Both have begun to keep right when 2 m apart"


def test_one_backs_out_of_a_passage_too_narrow_for_two():
    area = box(-6, -2, -2, 2) | box(-2, -0.3, 2, 0.3) | box(2, -2, 6, 2)
    ends = np.array([(-4.0, 0), (4, 0)])
    assert_all_is_well(crowds.run(area, ends, ends[::-1]), 30)


@pytest.mark.parametrize("seed", range(4))
def test_mixed_sizes_and_speeds_among_pillars(seed):
    rng = np.random.default_rng(seed)
    area = box(-10, -5, 10, 5)
    for x, y in rng.uniform(-4, 4, (8, 2)):
        area -= box(x - 0.4, y - 0.4, x + 0.4, y + 0.4)
    left = 1.5 * crowds.scattered(rng, 20, -6.4, -3, -3.4, 3)
    starts, speeds, radii = np.vstack([left, -left]), rng.uniform(0.7, 2.5, 40), rng.uniform(0.15, 0.3, 40)
    assert_all_is_well(crowds.run(area, starts, starts * (-1, 1), speeds=speeds, radii=radii))


def test_a_slim_person_among_many_sizes_is_not_barred_from_a_gap_that_fits():
    area = box(-6, -5, -0.1, 5) | box(-1, -0.27, 1, 0.27) | box(0.1, -5, 6, 5)
    starts = np.array([(-2.0, 0), *((-5, y) for y in range(-3, 3))])
    goals = starts + np.array([(4, 0), *[(1, 0)] * 6])
    assert_all_is_well(crowds.run(area, starts, goals, 20, radii=[0.2, *np.linspace(0.3, 0.35, 6)]), 20)


@pytest.mark.parametrize("seed", range(8))
def test_nobody_stays_wedged_in_the_corners_of_a_porch(seed):
    porch = box(-1.1, -0.58, 1.1, 0.58) | box(-0.9, -0.73, 0.9, 0.73)
    rng, area = np.random.default_rng(seed), box(-9, -4, -1, 4) | porch | box(1, -4, 9, 4)
    left = crowds.scattered(rng, 25, -7, -3, -3, 3)
    starts = np.vstack([left, -left])
    assert_all_is_well(crowds.run(area, starts, starts * (-1, 1), 200), 200)


def test_people_are_let_out_of_a_dead_end_by_one_who_is_bound_into_it():
    starts, goals = np.array([(-1.7, 0), (-1.2, 0), (-0.6, 0)]), np.array([(8.0, 2), (8, -2), (-1.5, 0)])
    assert_all_is_well(crowds.run(box(-2, -0.33, 0, 0.33) | box(0, -4, 9, 4), starts, goals), 60)


def test_many_with_one_goal_gather_round_it():
    starts = crowds.scattered(np.random.default_rng(0), 30, -8, -3, -2, 3)
    assert_all_is_well(outcome := crowds.run(box(-9, -9, 9, 9), starts, np.tile((4.0, 0), (30, 1))), 40)
    assert np.hypot(*(outcome.tracks[-1] - (4, 0)).T).max() < 3.5


def test_people_who_start_overlapping_or_against_a_wall_move_clear():
    outcome = crowds.run(box(0, 0, 9, 9), np.array([(0.0, 1), (0.3, 1)]), np.array([(8.0, 1), (8, 8)]))
    assert outcome.arrivals.max() < 12 and outcome.overlap <= 0.1 + 1e-9
