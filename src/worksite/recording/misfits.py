"""How code fails that takes a damaged file's JSON apart, and what to say of that."""

from worksite.errors import LONGEST_CAUSE

MISFITS = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError, StopIteration)


def cause_of(error: Exception) -> str:
    cause = f"it lacks {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
    return cause[:LONGEST_CAUSE] or "a part is missing"
