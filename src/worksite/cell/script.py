"""A program's steps in the order in which they are taken, with their repeats unrolled."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from worksite.cell.schema import Step
from worksite.geometry.vectors import ZERO, Vec3

MAX_TAKEN = 100_000  # steps, with their repeats
_MOVES = {"joint": "joint move", "line": "straight move", "arc": "circular move"}

Shifts = Mapping[str, Vec3]


@dataclass(frozen=True)
class Instruction:
    """A step as it is taken, in one round of its repeats."""

    step: Step
    number: int  # in the order of reading, from 1. A repeat counts as a step too.
    rounds: tuple[int, ...]  # of each repeat that it lies in, from 1
    shifts: Shifts

    @property
    def words(self) -> str:
        step, target = self.step, self.step.target
        if step.action == "wait":
            return f"wait {target:g} s"
        if step.action in ("grip", "release"):
            return step.action + (f" {target}" if isinstance(target, str) else "")
        offset = " + ({:g}, {:g}, {:g})".format(*step.offset) if any(step.offset) else ""
        return _MOVES[step.action] + (f" to {target}{offset}" if isinstance(target, str) else "")


def written(steps: Sequence[Step]) -> Iterator[Step]:
    """Each step once, in the order of reading, with those inside repeats."""
    for step in steps:
        yield step
        yield from written(step.steps)


def count_taken(steps: Sequence[Step]) -> int:
    return sum(1 if step.repeat is None else step.repeat * max(count_taken(step.steps), 1) for step in steps)


def unrolled(steps: Sequence[Step], first: int, rounds: tuple[int, ...], shifts: Shifts) -> Iterator[Instruction]:
    number = first
    for step in steps:
        if step.repeat is None:
            yield Instruction(step, number, rounds, shifts)
        for done in range(step.repeat or 0):
            moved = {name: shifts.get(name, ZERO) + Vec3(*by) * done for name, by in step.shift.items()}
            yield from unrolled(step.steps, number + 1, (*rounds, done + 1), {**shifts, **moved})
        number += 1 + sum(1 for _ in written(step.steps))
