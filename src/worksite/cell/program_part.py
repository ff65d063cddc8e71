"""The part that says what a cell's robots are doing, and what has gone wrong."""

from worksite.cell.report import heading, report_lines
from worksite.cell.run import CellRun
from worksite.dynamics.robot import Robot
from worksite.model.toml_tables import Section
from worksite.recording.frames import Json
from worksite.scene.simulation_part import SimulationPart

_NOTES = 5  # problems on show


class ProgramPart(SimulationPart[Section]):
    def __init__(self, run: CellRun, ends_run: bool = False) -> None:
        """Unless it `ends_run`, the rest of the world goes on after the programs."""
        super().__init__(Section)
        self.run, self._ends_run = run, ends_run
        self._result: list[str] = []

    @property
    def holds_still(self) -> bool:
        return self._ends_run and self.run.is_done

    @property
    def ended(self) -> str | None:
        return "finished" if self.holds_still else None

    def status(self) -> dict[str, Json]:
        run, lines = self.run, []
        for executor, playback in zip(run.executors, run.rig.motion.playbacks, strict=True):
            instruction, scale = executor.instruction, playback.speed_scale
            note = "" if scale == 1 else ", stopped" if scale == 0 else f", slowed to {scale:.0%}"
            note = ", and the program was stopped" if run.is_done else note
            doing = heading(instruction.number, instruction.rounds, instruction.words) + note if instruction else "done"
            lines.append(f"{executor.job.robot.name}: {doing}")
        if self.holds_still:
            self._result = self._result or report_lines(run.report())
            lines += self._result[: len(self._result) - len(run.problems)]
        return {"captions": lines, "problems": [str(each) for each in run.problems[-_NOTES:]]}

    def give_up(self, robot: Robot) -> None:
        """As in a real cell, taking one robot over stops them all."""
        if robot in self.run.rig.robots:
            self.run.stop()
