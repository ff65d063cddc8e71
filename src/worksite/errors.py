"""The errors that Worksite raises on purpose."""


class WorksiteError(Exception):
    """Base of every error below. Its message is complete, so it can be shown without a traceback."""


class InputError(WorksiteError, ValueError):
    """A file, flag or argument is wrong. The message names the place, the cause and the valid choices."""


class RemovedError(WorksiteError):
    """A handle was used after its body was removed or split."""


class SimulationError(WorksiteError):
    """The simulation cannot go on."""


class OutOfReachError(InputError):
    """No position of the joints, within their limits, gives a pose. The message says how close one came."""
