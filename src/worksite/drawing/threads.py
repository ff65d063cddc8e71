"""Work is always cut into the same shares, so a picture does not depend on the number of cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

SHARES = 2

_POOL = ThreadPoolExecutor(SHARES - 1, thread_name_prefix="drawing")


def in_shares(work: Callable[[int], object], threaded: bool) -> None:
    """Small work is quicker on one thread. So is a share that no other has begun by the time this one is free."""
    others = {share: _POOL.submit(work, share) for share in range(1, SHARES) if threaded}
    try:
        for share in range(SHARES):
            if share not in others or others[share].cancel():
                work(share)
    finally:
        for other in others.values():
            if not other.cancel():
                other.result()
