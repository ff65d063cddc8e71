"""The job that an order stands for."""

from dataclasses import replace

from worksite.app.first_harvest import harvest_for, left_by
from worksite.app.harvest import HarvestJob
from worksite.app.harvest_inputs import BOTH, HARVESTER, HarvestInputs, Work
from worksite.classroom.orders import Order, SharedStand
from worksite.training.exercise_file import load_exercise


def job_for(order: Order) -> HarvestJob:
    if not (stand := order.shared):
        return HarvestJob(HarvestInputs(exercise=str(order.exercise)).load(), unattended=False)
    forwarders, manned = len(order.crew) - stand.harvesters, [seat for seat, name in enumerate(order.crew) if name]
    work = _shared_work(order, stand)._replace(title=order.title, task=BOTH if forwarders else HARVESTER)
    return HarvestJob(work, unattended=False, machines=stand.harvesters, forwarders=forwarders, manned=manned)


def _shared_work(order: Order, stand: SharedStand) -> Work:
    if order.exercise:
        exercise = load_exercise(order.exercise)
        tract = replace(exercise.site, layout=exercise.site.layout.lasting())
        work = Work.as_laid_out(tract, exercise.seed, None, exercise.prices)
    else:
        work = HarvestInputs(seed=stand.seed, generated_trees=stand.trees).load()
    if not stand.felled:
        return work
    first = harvest_for(work._replace(trees=stand.felled), lambda message: None)
    return left_by(first, first.run(), work)
