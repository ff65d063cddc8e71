/** Starts the page: finds its source of frames, and the presentation for its kind of scene. */

import { el } from "./core/dom.ts";
import { drawingButton } from "./core/drawing.ts";
import { PageFrame } from "./core/frame.ts";
import { Link } from "./core/link.ts";
import { Player } from "./core/player.ts";
import type { Page, Presentation } from "./core/presentation.ts";
import { Recording } from "./core/recording.ts";
import { Stage } from "./core/stage.ts";
import { TimeBar } from "./core/time_bar.ts";
import { MS_PER_S, PER_CENT } from "./core/units.ts";
import { View } from "./core/view.ts";
import { fromBase64, type SceneDescription } from "./core/wire.ts";
import { Cab } from "./forestry/cab.ts";
import { Studio } from "./scene/studio.ts";

const PRESENTATIONS: Record<string, new (page: Page, scene: never) => Presentation> = { harvest: Cab, world: Studio };
const LONGEST_FRAME = 0.5; // s

const stage = new Stage(), waiting = document.body.appendChild(el("div.curtain#waiting", "Loading…"));

function present(view: View, scene: SceneDescription, link: Link | null, player: Player | null): void {
  const frame = new PageFrame(scene.title, view, link), timeBar = player && new TimeBar(player);
  const page = { view, stage, frame, link, player, timeBar };
  const presentation = new (PRESENTATIONS[scene.kind] ?? Studio)(page, scene as never);
  frame.tools.append(drawingButton(page));
  Object.assign(globalThis, { worksite: { ...page, presentation } }); // for tests, and for the console
  let last = performance.now();
  view.renderer.setAnimationLoop(() => {
    const now = performance.now(), seconds = Math.min((now - last) / MS_PER_S, LONGEST_FRAME);
    last = now;
    (link ?? player)!.advance(seconds);
    frame.update();
    timeBar?.update();
    if (stage.status === null) return;
    presentation.update(seconds);
    view.draw(seconds);
    waiting.remove();
  });
}

async function recordingBytes(): Promise<Uint8Array<ArrayBuffer>> {
  if (document.body.dataset.source === "embedded") {
    return fromBase64(document.getElementById("recording")!.textContent!);
  }
  return new Uint8Array(await (await fetch(`recording${location.search}`)).arrayBuffer());
}

async function start(): Promise<void> {
  const view = new View();
  if (document.body.dataset.source === "live") {
    let shown = "";
    const link: Link = new Link(stage, (scene) => {
      if (!shown) present(view, scene, link, null);
      else if (shown !== JSON.stringify(scene)) location.reload();
      shown = JSON.stringify(scene);
    });
    return;
  }
  const progress = (share: number) => waiting.textContent = `Loading… ${Math.round(PER_CENT * share)}%`;
  const recording = await Recording.read(await recordingBytes(), progress);
  present(view, recording.scene, null, new Player(recording, stage));
}

start().catch((error) => waiting.textContent = `This page could not start. It needs a browser with WebGL 2.\n${error}`);
