/** Steering a scene's avatars with the keyboard, in the directions that the camera faces. */

import { Vector3 } from "three";
import { el, setText } from "../core/dom.ts";
import type { ServerLink } from "../core/link.ts";
import type { View } from "../core/view.ts";

const REPEAT = 100; // ms: the camera may have turned, and the server lets go if it hears nothing for a second
const AHEAD = ["KeyW", "ArrowUp"], BACK = ["KeyS", "ArrowDown"];
const LEFT = ["KeyA", "ArrowLeft"], RIGHT = ["KeyD", "ArrowRight"];
const RUN = ["ShiftLeft", "ShiftRight"];
const HELD = [...AHEAD, ...BACK, ...LEFT, ...RIGHT, ...RUN];

export class AvatarKeys {
  readonly element = el("p.for-hands#avatar");
  private readonly held = new Set<string>();
  private chosen = 0;

  constructor(private readonly view: View, private readonly link: ServerLink, private readonly names: string[]) {
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("keyup", ({ code }) => this.held.delete(code) && this.send());
    addEventListener("blur", () => this.letGo());
    setInterval(() => this.held.size && this.send(), REPEAT);
    this.explain();
  }

  private press(event: KeyboardEvent): void {
    const { code } = event, isForSlider = event.target instanceof HTMLInputElement && code.startsWith("Arrow");
    if (event.ctrlKey || event.metaKey || event.altKey || isForSlider) return;
    if (HELD.includes(code)) {
      event.preventDefault();
      if (!this.held.has(code)) this.held.add(code), this.send();
    } else if (code === "KeyE" && !event.repeat) this.send(true);
    else if (code === "KeyN" && !event.repeat) {
      this.letGo();
      this.chosen = (this.chosen + 1) % this.names.length;
      this.explain();
    }
  }

  private letGo(): void {
    this.held.clear();
    this.send();
  }

  private send(open = false): void {
    const any = (codes: string[]) => Number(codes.some((code) => this.held.has(code)));
    const right = new Vector3(1, 0, 0).applyQuaternion(this.view.camera.quaternion);
    const way = new Vector3(any(RIGHT) - any(LEFT), any(AHEAD) - any(BACK), 0).normalize();
    const { x, y } = way.applyAxisAngle(new Vector3(0, 0, 1), Math.atan2(right.y, right.x)).clampScalar(-1, 1);
    this.link.input({ steer: { avatar: this.chosen, x, y, run: !!any(RUN), open } });
  }

  private explain(): void {
    const next = this.names.length > 1 ? " N takes the next avatar." : "";
    setText(this.element, `Walk ${this.names[this.chosen]} with W, A, S and D. Shift runs, and E opens a door.${next}`);
  }
}
