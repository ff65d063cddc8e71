"""A PDF with a line drawing of the cell after each step of a program, all from one point of view."""

import textwrap
from dataclasses import replace

import numpy as np

from worksite.app.draw import draw
from worksite.app.draw_sources import source_of
from worksite.cell.report import Report, TakenStep, heading
from worksite.cell.run import CellRun
from worksite.drawing.layout import PAPERS
from worksite.drawing.page import BLACK, RED, Lines, Page, Text
from worksite.drawing.plots import book_of
from worksite.drawing.sources import Source
from worksite.dynamics.world import World
from worksite.geometry.vectors import Array
from worksite.units import MM_PER_M

MAX_PANELS = 300

_COLUMNS, _ROWS = 3, 2
_WIDTH, _HEIGHT, _GAP, _CAPTION, _HEADER = 89.0, 68.0, 5.0, 22.0, 19.0  # mm
_TOWARDS_EYE = np.array([0.62, -0.32, 0.72])
_FOV = 0.35  # rad
_ROOM = 1.1  # times the radius of the robots' motion
_LEAST_RADIUS = 0.1  # m
_BORDER, _TITLE_DOWN = 10.0, 14.0  # mm from the page's side, and from its top
_TITLE, _SUMMARY, _SMALL = 5.0, 3.2, 2.6  # mm, of letters
_LINE = 3.5  # mm from one line of a caption to the next
_TITLE_LETTERS, _CAPTION_LETTERS, _FAULT_LINES = 40, 62, 3
_TRAIL_POINTS = 60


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
        radius = _ROOM * max(float(np.linalg.norm(spots - target, axis=1).max()), _LEAST_RADIUS)
        lens = {"target": target, "eye": target + _TOWARDS_EYE * (radius / np.tan(_FOV / 2)), "fov": _FOV}
        pages = [self._page(report, number) for number in range(max(-(-len(self._shots) // count), 1))]
        for index, (step, source) in enumerate(self._shots):
            row, column = divmod(index % count, _COLUMNS)
            page = pages[index // count]
            corner = np.array([_BORDER + column * (_WIDTH + _GAP), page.height - _HEADER - _HEIGHT])
            corner[1] -= row * (_HEIGHT + _CAPTION)
            drawing = draw(source, aspect=_WIDTH / _HEIGHT, size=_WIDTH, **lens)  # type: ignore[arg-type]
            panel = drawing.page
            page.lines += [replace(lines, polylines=[corner + k for k in lines.polylines]) for lines in panel.lines]
            trail = MM_PER_M * panel.scale * drawing.picture.camera.on_page(paths[index])
            box = np.array([(0, 0), (_WIDTH, 0), (_WIDTH, _HEIGHT), (0, _HEIGHT), (0, 0)])
            page.lines.append(Lines("", "ghost", [corner + box]))
            page.lines.append(Lines("", "trail", [corner + np.clip(trail + box[2] / 2, 0, box[2])]))
            page.texts += _caption(step, report, *corner)
        return book_of(pages)

    def _page(self, report: Report, number: int) -> Page:
        page, problems = Page(self._title, 1.0, *PAPERS["A4"]), len(report.problems)
        words = f"Cycle time {report.cycle_time_s:.2f} s, {problems or 'no'} problem{'s' * (problems != 1)}."
        if len(report.steps) > MAX_PANELS:
            words += f" The first {MAX_PANELS} of {len(report.steps)} steps."
        top = page.height - _TITLE_DOWN
        page.texts.append(Text((_BORDER, top), self._title[:_TITLE_LETTERS], _TITLE))
        page.texts.append(Text((page.width - _BORDER, top), f"{words} Page {number + 1}", _SUMMARY, "end"))
        return page


def _tool_path(run: CellRun, report: Report, step: TakenStep) -> Array:
    index = [robot.name for robot in run.rig.robots].index(step.robot)
    executor, (first, last) = run.executors[index], np.searchsorted(report.times, [step.start_s, step.end_s])
    ticks = np.linspace(first, min(last, len(report.q) - 1), _TRAIL_POINTS).round().astype(int)
    rows = report.q[ticks, run.rig.columns[index]]
    machine, tip = executor.job.robot.machine, executor.job.tip
    return np.array([(executor.planner.base @ machine.link_pose(q, tip))[:3, 3] for q in rows])


def _caption(step: TakenStep, report: Report, x: float, y: float) -> list[Text]:
    key = step.robot, step.step, step.rounds
    faults = [each.message + "." for each in report.problems if (each.robot, each.step, each.rounds) == key]
    title = textwrap.shorten(heading(step.step, step.rounds, step.action), _CAPTION_LETTERS)
    lines = [(title, BLACK), (f"{step.robot}, {step.start_s:.2f} to {step.end_s:.2f} s", BLACK)]
    lines += [(words, RED) for words in textwrap.wrap(" ".join(faults), _CAPTION_LETTERS, max_lines=_FAULT_LINES)]
    return [Text((x, y - _LINE * k), words, _SMALL, colour=colour) for k, (words, colour) in enumerate(lines, 1)]
