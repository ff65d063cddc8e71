"""Work is always cut into the same shares, so a picture does not depend on the number of cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

SHARES = 2

_POOL = ThreadPoolExecutor(SHARES - 1, thread_name_prefix="drawing")


def in_shares(work: Callable[[int], object], threaded: bool) -> None:
    """Small work is quicker on one thread."""
    others = [_POOL.submit(work, share) for share in range(1, SHARES)] if threaded else []
    try:
        for share in range(1 if threaded else SHARES):
            work(share)
    finally:
        for other in others:
            other.result()
