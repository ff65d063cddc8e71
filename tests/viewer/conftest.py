import os
import re

import pytest

from browser_rig import CHROMIUM, Tab, chromium

_OF_A_LOST_SERVER = "WebSocket connection|ERR_CONNECTION_(REFUSED|RESET)|status of 403"


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Chromium is not on the PATH, and WORKSITE_CHROMIUM is not set")
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_tab(browser):
    """Tabs of one test share their storage. None may have an error, or ask another host for anything."""
    context, tabs = browser.new_context(viewport={"width": 640, "height": 400}), []

    def open_tab(url, script=""):
        tabs.append(Tab(context, url, script))
        return tabs[-1]

    yield open_tab
    context.close()
    for tab in tabs:
        assert [error for error in tab.errors if not re.search(_OF_A_LOST_SERVER, error)] == []
        assert [url for url in tab.requests if not url.startswith(("http://127.0.0.1:", "file:", "data:"))] == []
