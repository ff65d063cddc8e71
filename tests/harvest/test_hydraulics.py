"""The built-in machine's figures are repeated here, so that each answer is worked out apart from the code."""

import math
from pathlib import Path

import numpy as np
import pytest

import worksite as ws
from audit import Audit
from rig import ROCK, Rig, job_on, tract_of
from worksite.geometry.vectors import Z_AXIS
from worksite.model.machine_file import BUILT_IN

HARVESTER = (BUILT_IN / "harvester.toml").read_text(encoding="utf-8")
RELIEF, PUMP, RATED = 26e6, 4.6e-3, 175
PISTON, RING = 2 * math.pi / 4 * 0.125**2, 2 * math.pi / 4 * (0.125**2 - 0.08**2)  # of the lift cylinders
G = 9.81


def changed(tmp_path, *pairs):
    text = HARVESTER
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new, 1)
    (path := tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    return path


def lift_cylinder(q):
    """Its length and lever, by the law of cosines."""
    base, pin, angle = math.hypot(0.366, 0.341), 1.6, q + math.atan2(0.341, 0.366)
    length = math.sqrt(base**2 + pin**2 - 2 * base * pin * math.cos(angle))
    return length, base * pin * math.sin(angle) / length


def with_boom_at(q, **options):
    rig = Rig(**options)
    rig.run(10, until=lambda: rig.joint("outer_boom").q > -0.9, tip_mode=False, reach=0.7)
    rig.run(10, until=lambda: rig.joint("boom").q < q, reach=0, lift=-0.5)
    rig.run(5, lift=0)
    return rig


def test_a_cylinder_moves_at_its_valves_flow_over_its_area_in_every_pose():
    rig, speeds = with_boom_at(0.2, soil=ROCK), []
    boom = rig.joint("boom")
    rig.run(4, lift=0.6)  # until the machine has stopped rocking
    while boom.q < 1.4:
        speeds.append(boom.qd)
        flow = 4.2e-3 * ((0.6 - 0.04) / 0.96) ** 1.3
        assert boom.qd * lift_cylinder(boom.q)[1] * PISTON == pytest.approx(flow, rel=0.04)
        rig.run(0.2)
    assert max(speeds) > 1.15 * min(speeds)


def test_nothing_moves_within_the_dead_band_and_a_valve_lags(tmp_path):
    rig = Rig(machine=changed(tmp_path, ("lag = 0.06", "lag = 1.0")))
    rig.run(2, tip_mode=False, rotator=0.039)
    assert rig.joint("rotator").q == pytest.approx(0, abs=1e-3)
    rig.run(1.15, rotator=1)  # The lever's ramp of 0.3 s counts for half.
    assert rig.joint("rotator").qd == pytest.approx(1.6 * (1 - 1 / math.e), rel=0.02)


@pytest.mark.parametrize("q", [0.4, 1.0])
def test_the_boom_is_as_springy_as_its_oil(q):
    rig = with_boom_at(q)
    boom = rig.joint("boom")
    before, moment = boom.q, boom.effort
    rig.machine.tip.force = Z_AXIS * -8000.0
    rig.run(8)
    length, lever = lift_cylinder(boom.q)
    hose = 0.002 / 1650e6 + 0.002 / 700e6
    columns = (PISTON, length - lift_cylinder(-0.45)[0]), (RING, lift_cylinder(1.5)[0] - length)
    stiffness = lever**2 * sum(area**2 / (area * column / 1650e6 + hose) for area, column in columns)
    assert (boom.effort - moment) / (before - boom.q) == pytest.approx(stiffness, rel=0.05)


@pytest.mark.parametrize("q", [0.4, 1.0])
def test_the_relief_valve_opens_at_pressure_times_area_times_lever(tmp_path, q):
    rig = with_boom_at(q, machine=changed(tmp_path, ("pressure = 26e6", "pressure = 19e6")))
    boom = rig.joint("boom")
    start = boom.q
    for load in np.arange(0.0, 40e3, 50):
        rig.machine.tip.force = Z_AXIS * -load
        if rig.run(0.05, until=lambda: boom.q < start - 0.03):
            break
    assert boom.effort == pytest.approx(19e6 * PISTON * lift_cylinder(boom.q)[1], rel=0.005)


def test_a_linkage_gives_the_lever_that_its_forces_do():
    """The link and the rod meet at the knee, so their moments about the rocker's pivot cancel."""
    from scipy.optimize import fsolve

    def moment(arm, along):
        return (arm.conjugate() * along / abs(along)).imag

    rig, base, pivot = Rig(), -1.91 - 0.35j, -0.14 + 0.12j
    for stop in (-2.0, -1.2, -0.4):
        rig.run(10, until=lambda stop=stop: rig.joint("outer_boom").q > stop, tip_mode=False, reach=0.6)
        pin = (0.01 + 0.2j) * np.exp(1j * rig.joint("outer_boom").q)
        gaps = lambda k, pin=pin: (abs(complex(*k) - pivot) - 0.79, abs(complex(*k) - pin) - 0.65)  # noqa: E731
        knee = complex(*fsolve(gaps, (0.1, -0.6)))
        lever = moment(knee - pivot, knee - base) / moment(knee - pivot, pin - knee) * moment(pin, pin - knee)
        assert rig.joint("outer_boom").push == pytest.approx(RELIEF * math.pi / 4 * 0.14**2 * abs(lever), rel=0.005)


def test_functions_share_a_pump_in_proportion():
    rig = with_boom_at(0.2)
    rig.run(1.3, lift=1, telescope=1)
    boom, telescope = rig.joint("boom"), rig.joint("telescope")
    flows = np.array([boom.commanded * lift_cylinder(boom.q)[1] * PISTON, telescope.commanded * math.pi / 4 * 0.063**2])
    whole = PUMP * rig.machine.hydraulics.row.diesel.revs / RATED
    assert flows == pytest.approx(whole * np.array([4.2, 2.8]) / 7, rel=0.04)


def test_it_idles_when_left_and_burns_what_its_losses_take():
    rig = Rig()
    diesel = rig.machine.hydraulics.row.diesel
    rig.run(20)
    before = diesel.fuel
    rig.run(36)
    assert diesel.revs == pytest.approx(89, rel=0.01)
    assert 100 * (diesel.fuel - before) == pytest.approx(230 * 89**2 / RATED / 0.45 / 35.8e6 * 3600, rel=0.03)
    assert 2 < 100 * (diesel.fuel - before) < 4  # l/h
    rig.run(1.5, slew=0.5)
    assert diesel.revs > RATED


def test_climbing_takes_the_whole_engine_at_a_diesels_consumption_and_slows_the_crane():
    rise = math.radians(24)
    rig = Rig(slope=math.tan(rise), position=(-40, 0), soil=ROCK)
    diesel, audit = rig.machine.hydraulics.row.diesel, Audit(rig.site)
    rig.run(12, drive=1)
    climbing = rig.machine.speed
    resistance = 24_500 * G * (math.sin(rise) + 0.06 * math.cos(rise))
    wheels, power = map(rig.joint, rig.machine.dimensions.wheels), (210e3 - 130 * RATED) * 0.72
    assert sum(wheel.effort * wheel.qd for wheel in wheels) == pytest.approx(power, rel=0.05)
    assert 0.8 * power < climbing * resistance < power
    assert (diesel.revs, diesel.load) == pytest.approx((RATED, 1), rel=0.03)
    assert 195 < diesel.burning * 840 * 3600 / (210 * diesel.load) < 230  # g/kWh
    rig.run(1.2, tip_mode=False, reach=1, slew=1)
    assert rig.machine.speed < 0.95 * climbing
    assert audit.gained < 1000


def test_fuel_is_scored_and_kept_with_a_state_and_a_site(tmp_path):
    job = job_on(tract_of((8, 2, 0.25, 20), (14, -3, 0.3, 22)), trees=1)
    scores, diesel = job.run().scores, job.site.seats[0].machine.hydraulics.row.diesel
    assert 0.8 * diesel.fuel < scores["fuel_l"] <= diesel.fuel
    assert scores["fuel_l_per_h"] == pytest.approx(3600 * scores["fuel_l"] / scores["time_s"], rel=1e-4)
    assert scores["fuel_l_per_m3"] == pytest.approx(scores["fuel_l"] / scores["volume_m3"], rel=1e-4)
    state, fuel = job.site.save_state(), diesel.fuel
    job.site.step(200)
    job.site.restore_state(state)
    loaded = ws.Site.load(job.site.write(tmp_path / "run")).seats[0]
    assert diesel.fuel == loaded.machine.hydraulics.row.diesel.fuel == fuel
    assert loaded.scores["fuel_l"] == 0


def test_a_machine_without_hydraulics_has_no_fuel_figures():
    rig = Rig(machine=Path(__file__).parents[1] / "samples/harvester-v1.toml")
    rig.run(2, drive=1)
    assert [rig.seat.scores[name] for name in ("fuel_l", "fuel_l_per_h", "fuel_l_per_m3")] == [None] * 3


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("rod = 0.08,", "rod = 0.2,", "thinner than the bore"),
        ("base = [0.366, 0, 0.809]", "base = [0.5, 0, 1.15]", "no leverage"),
        ("rocker = 0.79", "rocker = 2", "cannot close"),
        ("\ntelescope = { bore", "\ntelescop = { bore", "Did you mean 'telescope'"),
        ("power = 210e3", "power = 210", "Power is in W"),
        ("speed = 175", "speed = 1700", "engine.speed"),
        ("flow = 4.6e-3", "flow = 275", "pump.flow"),
        ("inertia = 3.5", "inertia = 0.02", "inertia is so small"),
        ("line_loss = 3e6", "margin = 25", "margin must be 0, or from 1000 Pa"),
        ("line_loss = 3e6", "line_loss = 3e9", "line_loss must be .* less than pressure"),
        ("gather_diameter = 0.2", "saw_flow = 200", "saw_flow"),
        ("gather_diameter = 0.2", "saw_pressure = 220", "saw_pressure"),
    ],
)
def test_a_wrong_table_is_refused_with_its_cause(tmp_path, old, new, cause):
    with pytest.raises(ws.InputError, match=cause):
        Rig(machine=changed(tmp_path, (old, new)))
