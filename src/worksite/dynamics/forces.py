"""Steps with users' forces: their force laws, and pushes that last for one call."""

from collections.abc import Callable, Sequence
from itertools import repeat

from worksite.dynamics.engine import Engine


def step_with_forces(
    engine: Engine, count: int, laws: Sequence[Callable[[], object]], name_of: Callable[[int], str]
) -> None:
    if not laws and not engine.pushes:
        engine.run(count, name_of)
        return
    try:
        for steps in repeat(1, count) if laws else [count]:
            lasting = list(engine.pushes)
            for law in laws:
                law()
            _run_pushed(engine, steps, name_of)
            engine.pushes[:] = [push for push in engine.pushes if any(push is kept for kept in lasting)]
    finally:
        engine.pushes.clear()


def _run_pushed(engine: Engine, count: int, name_of: Callable[[int], str]) -> None:
    before = {index: (engine.bodies[index].force, engine.bodies[index].torque) for index, _, _ in engine.pushes}
    for index, force, torque in engine.pushes:
        body = engine.bodies[index]
        body.set(force=body.force + force, torque=body.torque + torque)
        if any(force) or any(torque):
            engine.wake(index)
    try:
        engine.run(count, name_of)
    finally:
        for index, (force, torque) in before.items():
            engine.bodies[index].set(force=force, torque=torque)
