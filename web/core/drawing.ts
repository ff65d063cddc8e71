/** The button that saves the present view as a line drawing, which the server makes. */

import { Vector3 } from "three";
import { addressOf } from "./address.ts";
import { button, el } from "./dom.ts";
import type { Page } from "./presentation.ts";

const TARGET = 50; // times the near plane's distance
const KEPT = 60_000; // ms for which the browser has to save the file

export function drawingButton({ view, stage, frame }: Page): HTMLButtonElement {
  const made = button("Drawing", save, "Save this view as a line drawing (SVG)");
  made.id = "drawing";
  made.hidden = !("draws" in document.body.dataset);

  function address(): string {
    const { camera } = view, eye = camera.getWorldPosition(new Vector3());
    const target = camera.getWorldDirection(new Vector3()).multiplyScalar(TARGET * camera.near).add(eye);
    const values = { eye: eye.toArray().join(), target: target.toArray().join(), time: stage.time };
    const lens = { fov: camera.fov, aspect: camera.aspect, near: camera.near };
    return addressOf("drawing", { ...values, ...lens });
  }

  async function save(): Promise<void> {
    [made.disabled, made.textContent] = [true, "Drawing…"];
    try {
      const response = await fetch(address());
      if (!response.ok) return frame.say(await response.text());
      const href = URL.createObjectURL(await response.blob());
      Object.assign(el("a"), { href, download: "drawing.svg" }).click();
      setTimeout(() => URL.revokeObjectURL(href), KEPT);
    } catch {
      frame.say("No drawing could be made, because the simulator does not answer.");
    } finally {
      [made.disabled, made.textContent] = [false, "Drawing"];
    }
  }

  return made;
}
