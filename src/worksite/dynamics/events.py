"""How a kernel tells Python that something has happened."""

from worksite.dynamics.tables import State
from worksite.kernel import inner


@inner
def emit(state: State, source: int, kind: int, index: int, generation: int) -> None:
    """The step goes on to its end, and no other begins until Python has dealt with the event."""
    event = state.events.add()
    event.source, event.kind, event.index, event.generation = source, kind, index, generation
