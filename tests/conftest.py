import gc
import signal
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")
gc.set_threshold(50_000)  # Collections walk the compiler's objects, which took a tenth of the time.
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it, and so would children.


def pytest_collection_modifyitems(items):
    """The longest test goes first, so that the other worker is not left waiting for it at the end."""
    items.sort(key=lambda item: item.path.name != "test_bounds_checked.py")


@pytest.fixture(scope="session")
def shared_data():
    """Real stands and terrain. They belong to their publishers, so they are kept beside the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data is not in ../shared/data")
    return folder
