"""Real Chromium, from the PATH or from WORKSITE_CHROMIUM, and the `worksite` command as a user starts it."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from cab_rig import PATIENCE, until

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
CHROMIUM = os.environ.get("WORKSITE_CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
_FLAGS = ["--enable-unsafe-swiftshader", "--disable-quic", "--disable-background-networking", "--no-proxy-server"]

# Without a graphics card a picture takes both cores. The page runs as ever, but draws one frame in every two seconds.
DRAW_SELDOM = """
let page, drawnAt = -Infinity;
Object.defineProperty(globalThis, "worksite", {
  get: () => page,
  set: (value) => {
    const { view } = page = value, draw = view.draw.bind(view);
    globalThis.drawNow = () => draw(0);
    view.draw = () => performance.now() - drawnAt > 2000 && (draw(0), drawnAt = performance.now());
  },
});
"""

CRANE = {"slew_left": "a", "slew_right": "d", "reach": "w", "pull_in": "s", "turn_left": "j", "turn_right": "l"}
HELD = {
    **{step: [key] for step, key in CRANE.items()},
    **{"raise": ["i"], "lift_stem": ["i"], "lower": ["k"], "fell": ["Space"], "cut": ["Space"]},
    **{"make_room": ["w"], "feed_back": ["z"]},
    **{"drive": ["ArrowUp"], "reverse": ["ArrowDown"]},
    **{"steer_left": ["ArrowUp", "ArrowLeft"], "steer_right": ["ArrowUp", "ArrowRight"]},
}
PRESSED = {"grip": "g", "open": "g", "tilt_down": "t", "tilt_up": "t", "feed": "f"}
SLOWLY = {*CRANE, "lower", "raise"}


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


def pads(*mappings):
    """A script that stands in for gamepads or joysticks."""
    listed = [
        {"connected": True, "mapping": mapping, "axes": [0] * 4, "buttons": [{"value": 0}] * 17} for mapping in mappings
    ]
    return f"globalThis.pads = {json.dumps(listed)}; navigator.getGamepads = () => pads;"


class Tab:
    """A page that keeps its errors and its requests."""

    def __init__(self, context, url, script=""):
        self.page, self.errors, self.requests = context.new_page(), [], []
        self.page.set_default_timeout(1000 * PATIENCE)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.add_init_script(DRAW_SELDOM + script)
        self.keys = self.page.keyboard
        self.page.goto(url)
        self.wait_for_picture()

    def wait_for_picture(self):
        self.page.wait_for_selector("#waiting", state="detached")

    def __call__(self, expression):
        return self.page.evaluate(expression)

    def wait(self, expression):
        return until(lambda: self(expression), lambda: time.sleep(0.05))

    def text(self, selector):
        return self.page.text_content(selector)

    def click(self, label):
        self.page.get_by_role("button", name=label, exact=True).dispatch_event("click")


@contextmanager
def command(*arguments, cwd):
    """Yields the process and the address that it prints."""
    line = [sys.executable, "-m", "worksite", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(line, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while not (found := re.search(r"Open (\S+)", said)):
                more = process.stderr.readline()
                assert more, said
                said += more
            yield process, found[1]
        finally:
            process.kill()


def follow_hints(tab, done, seconds=150):
    """Reads the page and presses keys, and nothing else. Returns the hints that it was given."""
    steps, held, deadline = [None], [], time.monotonic() + seconds
    while not done():
        assert time.monotonic() < deadline, steps
        if (step := tab("document.querySelector('#hint').dataset.step")) != steps[-1]:
            steps.append(step)
            for key in reversed(held):
                tab.keys.up(key)
            for key in (held := [*["Shift"] * (step in SLOWLY), *HELD.get(step, ())]):
                tab.keys.down(key)
            if step in PRESSED:
                tab.keys.press(PRESSED[step])
        time.sleep(0.03)
    for key in reversed(held):
        tab.keys.up(key)
    return steps
