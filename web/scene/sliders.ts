/** A slider for each joint. */

import { el, setText, slider } from "../core/dom.ts";
import type { ServerLink } from "../core/link.ts";
import type { Joint, WorldScene, WorldStatus } from "./types.ts";
import { DEGREE, MM_PER_M, rounded } from "../core/units.ts";

const FOLLOW_AFTER = 2500; // ms after a slider was last moved, when it goes back to showing the joint

interface Row {
  joint: Joint;
  input: HTMLInputElement;
  value: HTMLElement;
  movedAt: number;
}

export class Sliders {
  readonly element = el("div");
  private readonly rows: Row[][];
  private readonly unsent = new Map<Row, object>();

  constructor(scene: WorldScene, private readonly link: ServerLink | null) {
    this.rows = scene.robots.map(({ name, joints }, robot) => {
      if (joints.length) this.element.append(el("h3", name));
      return joints.map((joint, place) => {
        const input = slider(joint.lower, joint.upper, joint.name, (value) => {
          row.movedAt = performance.now();
          this.unsent.set(row, { joint: { robot, joint: place, value } });
        });
        const row = { joint, input, value: el("span.figure"), movedAt: -Infinity };
        this.element.append(el("div.joint", el("span.name", joint.name), row.value, input));
        return row;
      });
    });
  }

  update({ q }: WorldStatus): void {
    for (const message of this.unsent.values()) this.link?.input(message);
    this.unsent.clear();
    this.rows.forEach((rows, robot) =>
      rows.forEach(({ joint, input, value, movedAt }, place) => {
        const at = q[robot]?.[place];
        input.disabled = !this.link?.driving || at === undefined;
        if (at === undefined) return;
        if (performance.now() - movedAt > FOLLOW_AFTER) input.valueAsNumber = at;
        setText(value, joint.turns ? `${rounded(at / DEGREE, 1)}°` : `${Math.round(MM_PER_M * at)} mm`);
      })
    );
  }
}
