"""A class's exercises: the built-in course, and the files in its folder `exercises`."""

from pathlib import Path
from typing import NamedTuple

from worksite.classroom.demonstrations import demonstration_folder
from worksite.classroom.drafts import Draft
from worksite.classroom.limits import MAX_OWN_EXERCISES
from worksite.errors import InputError
from worksite.files.atomic import move_file, write_files
from worksite.scoring.catalogue import SCORES
from worksite.training.exercise import WORK_LEFT
from worksite.training.exercise_file import COURSE, course_names, load_exercise


class Listing(NamedTuple):
    name: str
    title: str
    goal: str
    marks: list[tuple[str, str]]  # each score's label, and its limit
    countdowns: list[int]  # which of those count the work that is left
    is_forwarding: bool
    fells: bool
    is_own: bool
    path: Path
    demonstration: Path


class Course:
    def __init__(self, home: Path) -> None:
        self._home, self._folder = home, home / "exercises"
        self.listings = {name: self._listing(COURSE / f"{name}.toml") for name in course_names()}
        self.left_out: list[str] = []
        for path in sorted(self._folder.glob("*.toml")):
            try:
                self._add(path)
            except InputError as error:
                self.left_out.append(f"Left out of the course: {error}")

    def named(self, name: str) -> Listing:
        if name not in self.listings:
            raise InputError("That exercise is no longer in the course.")
        return self.listings[name]

    def make(self, draft: Draft) -> Listing:
        if any(each.title.casefold() == draft.title.casefold() for each in self.listings.values()):
            raise InputError(f"The course has an exercise called {draft.title} already. Give this one another title.")
        self._folder.mkdir(exist_ok=True)
        while (path := self._folder / draft.file_name()).exists():
            pass
        write_files({path: draft.text()})
        try:
            return self._add(path)
        except InputError as error:
            path.unlink()
            raise InputError(str(error).removeprefix(f"{path}: ")) from None

    def withdraw(self, name: str) -> None:
        """Its file is kept, under another name."""
        if not (listing := self.named(name)).is_own:
            raise InputError("Only an exercise of your own can be withdrawn.")
        move_file(listing.path, listing.path.with_suffix(".withdrawn"))
        del self.listings[name]

    def _add(self, path: Path) -> Listing:
        if path.stem in self.listings:
            raise InputError(f"{path} has the name of a built-in exercise. Give it another.")
        if sum(each.is_own for each in self.listings.values()) >= MAX_OWN_EXERCISES:
            raise InputError(f"{path}: a class has {MAX_OWN_EXERCISES} exercises of its own at most.")
        self.listings[path.stem] = listing = self._listing(path)
        return listing

    def _listing(self, path: Path) -> Listing:
        exercise = load_exercise(path)
        marks = [(SCORES[mark.score].label, mark.describe()) for mark in exercise.marks]
        countdowns = [place for place, mark in enumerate(exercise.marks) if mark.score in WORK_LEFT]
        fells = any(mark.score == "trees_left" for mark in exercise.marks)
        kind = exercise.is_forwarding, fells, path.parent != COURSE
        files = path, demonstration_folder(self._home, path)
        return Listing(exercise.name, exercise.title, exercise.goal, marks, countdowns, *kind, *files)
