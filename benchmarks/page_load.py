"""What the page draws

Triangles and draw calls in one frame of a stand of 2,000 trees, as three.js counts them in Chromium, shadows included.
Each figure is the most of the five cameras, with the fine detail round the machine and then in the stand's middle.
They are counts, and so the same on any graphics card.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from common import judged, table

from cab import write_stand

MOST_TRIANGLES, MOST_CALLS = 500_000, 200  # in low detail

# The page draws only when it is asked to, into one pixel, since there may be no graphics card.
HOLD = """let page;
const set = (value) => (page = value).view.draw = () => {};
Object.defineProperty(globalThis, "worksite", { get: () => page, set });"""
COUNT = """() => {
  const { view: { renderer, scene, camera }, presentation: cab } = worksite, { cameras, landscape } = cab, counts = [];
  renderer.setSize(1, 1);
  renderer.info.autoReset = false;
  for (const name of Object.keys(cameras.orbits)) {
    for (const inMiddle of [false, true]) {
      cameras.choose(name);
      cab.update(0);
      const { min, max } = landscape.ground.bounds, { x, y } = min.clone().lerp(max, 0.5);
      if (inMiddle) landscape.update(cameras.focus.clone().set(x, y, 0), 0, name === "map");
      renderer.info.reset();
      renderer.render(scene, camera);
      counts.push([renderer.info.render.triangles, renderer.info.render.calls]);
    }
  }
  return [0, 1].map((k) => Math.max(...counts.map((count) => count[k])));
}"""


def measure(url: str) -> list[list[object]]:
    rows: list[list[object]] = []
    with sync_playwright() as playwright:
        flags = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--no-proxy-server"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for detail in ("low", "high"):
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.add_init_script(HOLD)
            page.goto(f"{url}&detail={detail}")
            page.wait_for_selector("#waiting", state="detached", timeout=120_000)
            triangles, calls = page.evaluate(COUNT)
            page.close()
            if detail == "low":
                figures = judged(f"{triangles:,}", triangles < MOST_TRIANGLES), judged(str(calls), calls < MOST_CALLS)
                rows.append(["Low", *figures, f"{MOST_TRIANGLES:,}; {MOST_CALLS}"])
            else:
                rows.append(["High", f"{triangles:,}", calls, ""])
        browser.close()
    return rows


def main(folder: str) -> None:
    write_stand(Path(folder, "stand.csv"))
    line = [sys.executable, "-m", "worksite", "harvest", "--stand", "stand.csv", "--no-browser"]
    with subprocess.Popen(line, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for said in server.stderr or () if (found := re.search(r"http://\S+", said)))
            table(["Detail", "Triangles", "Draw calls", "Target"], measure(url))
        finally:
            server.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
