"""A tree or a machine that reaches a worker."""

import json
from dataclasses import replace

import pytest

from cab_rig import Cab
from rig import FAR_TREE, job_on, tract_of
from worksite.forest.layout import Layout, Walk
from worksite.forest.plane import facing, flat
from worksite.forest.set_out import Batch, cut_batches, lay_pile
from worksite.outputs.debrief import debrief_of
from worksite.outputs.run_files import Label, write_run
from worksite.training.exercise import Mark
from worksite.training.exercise_file import load_exercise
from worksite.training.roster import attempts_in


def stand_at(site, place):
    site.workers = site.bring_workers()
    site.workers.send(Walk((place, place + 0.1), pause=100))


def site_with(*trees):
    return replace(tract_of(*trees), layout=Layout(start=(0j, 1 + 0j)))


@pytest.mark.parametrize(("way", "ended"), [(9, "struck"), (9 + 1j, "struck"), (9 + 5j, None), (24, None)])
def test_a_falling_tree_strikes_with_its_stem_or_its_crown(way, ended):
    cab = Cab(site_with((9, 0, 0.24, 20)))
    assert cab.follow_hints(lambda: cab.status["advice"] == "tilt_down")
    stand_at(cab.site, 9 + way * facing(cab.machine.hanger))
    cab.send(press="tilt")
    cab.go(8)
    assert (cab.status["ended"], cab.seat.ended) == (ended, ended)


@pytest.mark.parametrize(("aside", "ended"), [(0, "struck"), (3, None)])
def test_the_machine_that_backs_into_someone_is_blamed_and_its_state_keeps_that(aside, ended, tmp_path):
    job = job_on(site_with(FAR_TREE, (60, -60, 0.2, 18)), unattended=False)
    site, (driver,) = job.site, job.site.seats
    other = site.add("harvester", position=(0, 12))
    site.seats[0].set_controls(drive=-1)
    stand_at(site, flat(driver.machine.rear.centre) - 5 + 1j * aside)
    before = site.save_state()
    site.step(600)
    assert (driver.ended, other.ended) == (ended, None)
    if ended:
        site.write(tmp_path / "run")
        assert json.loads((tmp_path / "run" / "report.json").read_bytes())["ended"] == ended
    site.restore_state(before)
    assert driver.ended is None


def test_only_the_machine_that_struck_is_blamed_in_the_cabs_the_files_and_the_debriefs(tmp_path):
    trees = [(x, y, 0.2, 18) for y in (0, 40, 80) for x in (30, 40)]
    cab = Cab(site_with(*trees), machines=3, manned=(0, 1))
    marks = ((Mark("damaged_trees", at_most=0),), (Mark("volume_m3", at_least=1),), ())
    stand_at(cab.site, flat(cab.machine.rear.centre) - 5 * facing(cab.machine.rear))
    cab.send(levers={"drive": -1})
    cab.simulation.cabs[1].take(cab.simulation.check({"levers": {"slew": 0.1}}))
    assert cab.go(8, lambda: cab.status["ended"])
    cab.go(0.2)
    endings = ["struck", "halted", "halted"]
    assert [each["ended"] for each in cab.simulation.statuses] == endings
    label = Label(crew=("Åsa", "Olli", None), marks=marks)
    write_run(tmp_path / "run", cab.site.tract, cab.job.close("struck", 1.0), label=label)
    machines = json.loads((tmp_path / "run" / "report.json").read_bytes())["machines"]
    assert [each["ended"] for each in machines] == endings
    asa, olli = map(debrief_of, attempts_in(tmp_path / "run" / "report.json"))
    assert (asa["verdict"], asa["rows"][0]["met"], asa["remarks"][0]) == ("Not passed", True, "A worker was struck.")
    assert (olli["verdict"], olli["passed"], olli["rows"][0]["limit"]) == ("Interrupted", None, "at least 1.00 m³")
    assert olli["remarks"][-1] == "Another machine's accident stopped the site."


def test_a_log_of_an_earlier_run_that_strikes_someone_is_the_nearest_machines_doing():
    site = job_on(site_with(FAR_TREE), unattended=False).site
    near = site.add("harvester", position=(0, 20))
    ((log,),) = cut_batches(site.forest, [0], [Batch(1)])
    place = flat(near.machine.rear.position) + 8j
    lay_pile(site.forest, [log], place, 1 + 0j, over=2.5)
    stand_at(site, place)
    site.step(100)
    assert [seat.ended for seat in site.seats] == [None, "struck"]


def test_a_strike_fails_the_exercise():
    cab = Cab(exercise=load_exercise("strip-road"))
    stand_at(cab.site, flat(cab.machine.rear.centre) - 5)
    cab.send(levers={"drive": -1})
    assert cab.go(8, lambda: cab.status["ended"] == "struck")
    result = cab.job.close("struck", 1.0)
    assert not result.verdict.passed and "A worker was struck." in result.verdict.remarks()
