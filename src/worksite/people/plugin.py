"""People in the world's own step."""

from worksite.dynamics.plugin import Plugin
from worksite.people.people import People


class PeoplePlugin(Plugin):
    """It moves them before each step. Plug it in before whatever is to see where they then are."""

    period, unsaved = 1, "people from a scene"  # Their goals are generators.

    def __init__(self, people: People) -> None:
        self._people = people

    def update(self) -> None:
        self._people.step()
