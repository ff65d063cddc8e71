"""A cell's programs as a `Simulation`, to be watched and recorded."""

from collections.abc import Iterable

from worksite.cell.report import heading
from worksite.cell.run import CellRun
from worksite.recording.frames import Json
from worksite.scene.world_simulation import WorldSimulation

_NOTES = 5  # problems on show


class CellSimulation(WorldSimulation):
    """Nothing from the page changes the run, so what is watched is what is checked."""

    def __init__(self, run: CellRun, title: str) -> None:
        super().__init__(run.rig.world, title)
        self.run = run

    def scene(self) -> dict[str, Json]:
        return super().scene() | {"locked": True}

    def read_inputs(self, paused: bool) -> Iterable[Json]:
        self._requests.clear()
        return ()

    def step(self) -> None:
        for _ in range(self._batch):
            if not self.run.is_done:
                self.run.advance(1)
        self.steps += 1
        self.time = self.world.time
        self.ended = "finished" if self.run.is_done else None

    def status(self) -> dict[str, Json]:
        run, lines = self.run, []
        for performer, mover in zip(run.performers, run.rig.motion.movers, strict=True):
            cue = performer.cue
            pace = "" if mover.pace == 1 else ", stopped" if mover.pace == 0 else f", slowed to {mover.pace:.0%}"
            doing = heading(cue.number, cue.rounds, cue.words) + pace if cue else "done"
            lines.append(f"{performer.job.robot.name}: {doing}")
        return super().status() | {"captions": lines, "problems": [str(each) for each in run.problems[-_NOTES:]]}
