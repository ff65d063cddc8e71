"""A PDF with a line drawing of the cell after each step of a program, all from one point of view."""

import textwrap
from dataclasses import replace

import numpy as np

from worksite.app.draw import draw
from worksite.app.draw_sources import source_of
from worksite.cell.report import Report, TakenStep, heading
from worksite.cell.run import CellRun
from worksite.drawing.layout import PAPERS
from worksite.drawing.page import Lines, Page, Text
from worksite.drawing.plots import book_of
from worksite.drawing.sources import Source
from worksite.dynamics.world import World
from worksite.geometry.vectors import Array

MAX_PANELS = 300

_COLUMNS, _ROWS = 3, 2
_WIDTH, _HEIGHT, _GAP, _CAPTION, _HEADER = 89.0, 68.0, 5.0, 22.0, 19.0  # mm
_TOWARDS_EYE = np.array([0.62, -0.32, 0.72])
_FOV = 0.35  # rad
_ROOM = 1.1  # times the radius of the robots' motion
_RED = "#c0392b"


class Storyboard:
    def __init__(self, title: str) -> None:
        self._title = title
        self._shots: list[tuple[TakenStep, Source]] = []
        self._spots: list[Array] = []

    def clear(self) -> None:
        self._shots, self._spots = [], []

    def shoot(self, world: World, step: TakenStep) -> None:
        if len(self._shots) < MAX_PANELS:
            self._shots.append((step, source_of(world)))
            robot = world.robot(step.robot)
            self._spots += [robot.link(name).position for name in robot.machine.link_names]

    def pdf(self, run: CellRun, report: Report) -> bytes:
        paths, count = [_tool_path(run, report, step) for step, _ in self._shots], _COLUMNS * _ROWS
        spots = np.vstack([*self._spots, *paths] or [np.zeros(3)])
        target = (spots.min(axis=0) + spots.max(axis=0)) / 2
        radius = _ROOM * max(float(np.linalg.norm(spots - target, axis=1).max()), 0.1)
        lens = {"target": target, "eye": target + _TOWARDS_EYE * (radius / np.tan(_FOV / 2)), "fov": _FOV}
        pages = [self._page(report, number) for number in range(max(-(-len(self._shots) // count), 1))]
        for index, (step, source) in enumerate(self._shots):
            row, column = divmod(index % count, _COLUMNS)
            page = pages[index // count]
            corner = np.array([10 + column * (_WIDTH + _GAP), page.height - _HEADER - _HEIGHT])
            corner[1] -= row * (_HEIGHT + _CAPTION)
            drawing = draw(source, aspect=_WIDTH / _HEIGHT, size=_WIDTH, **lens)  # type: ignore[arg-type]
            panel = drawing._page
            page.lines += [replace(lines, polylines=[corner + k for k in lines.polylines]) for lines in panel.lines]
            trail = 1000 * panel.scale * drawing._picture.camera.on_page(paths[index])
            box = np.array([(0, 0), (_WIDTH, 0), (_WIDTH, _HEIGHT), (0, _HEIGHT), (0, 0)])
            page.lines.append(Lines("", "ghost", [corner + box]))
            page.lines.append(Lines("", "trail", [corner + np.clip(trail + box[2] / 2, 0, box[2])]))
            page.texts += _caption(step, report, *corner)
        return book_of(pages)

    def _page(self, report: Report, number: int) -> Page:
        page, problems = Page(self._title, 1.0, *PAPERS["A4"]), len(report.problems)
        words = f"Cycle time {report.cycle_time_s:.2f} s, {problems or 'no'} problem{'s' * (problems != 1)}."
        if len(report._steps) > MAX_PANELS:
            words += f" The first {MAX_PANELS} of {len(report._steps)} steps."
        page.texts.append(Text((10, page.height - 14), self._title[:40], 5.0))
        page.texts.append(Text((page.width - 10, page.height - 14), f"{words} Page {number + 1}", 3.2, "end"))
        return page


def _tool_path(run: CellRun, report: Report, step: TakenStep) -> Array:
    index = [robot.name for robot in run.rig.robots].index(step.robot)
    performer, (first, last) = run.performers[index], np.searchsorted(report.times, [step.start_s, step.end_s])
    rows = report.q[np.linspace(first, min(last, len(report.q) - 1), 60).round().astype(int), run.rig.columns[index]]
    machine, tip = performer.job.robot.machine, performer.job.tip
    return np.array([(performer.planner.base @ machine.link_pose(q, tip))[:3, 3] for q in rows])


def _caption(step: TakenStep, report: Report, x: float, y: float) -> list[Text]:
    key = step.robot, step.step, step.rounds
    faults = [each.message + "." for each in report.problems if (each.robot, each.step, each.rounds) == key]
    title = textwrap.shorten(heading(step.step, step.rounds, step.action), 64)
    texts = [
        Text((x, y - 4), title, 2.6),
        Text((x, y - 7.5), f"{step.robot}, {step.start_s:.2f} to {step.end_s:.2f} s"),
    ]
    for line, words in enumerate(textwrap.wrap(" ".join(faults), 62, max_lines=3)):
        texts.append(Text((x, y - 11 - 3.3 * line), words, 2.6, colour=_RED))
    return texts
