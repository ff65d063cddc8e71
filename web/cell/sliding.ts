/** Choosing an object with the mouse, and sliding it at its own height. */

import * as THREE from "three";
import type { ServerLink } from "../core/link.ts";
import type { Solids } from "../core/solids.ts";
import { rounded } from "../core/units.ts";
import type { View } from "../core/view.ts";
import type { EditScene, EditStatus } from "./types.ts";

const SLACK = 5; // pixels that a click may move
const FURTHEST = 1000; // m
const DECIMALS = 3; // It slides by whole mm.

export class Sliding {
  private held: { item: number; from: THREE.Vector3; placing: number[]; press: PointerEvent | null } | null = null;

  constructor(
    private readonly view: View,
    private readonly link: ServerLink,
    solids: Solids,
    { items }: EditScene,
    status: () => EditStatus,
    choose: (item: number) => void,
  ) {
    view.canvas.addEventListener("pointerdown", (press) => {
      const hit = link.takes(press) && solids.pick(view.rayAt(press));
      const item = hit ? items.findIndex(({ things }) => things.includes(hit.actor.thing.id)) : -1;
      if (!hit || item < 0) return;
      press.preventDefault();
      (document.activeElement as HTMLElement | null)?.blur();
      view.canvas.setPointerCapture(press.pointerId);
      choose(item);
      this.held = { item, from: hit.point, placing: status().placings[item], press };
    });
    view.canvas.addEventListener("pointermove", (event) => this.slide(event));
    view.canvas.addEventListener("lostpointercapture", () => this.held = null);
  }

  private slide(event: PointerEvent): void {
    if (!this.held) return;
    const { item, from, placing: [x, y, z, ...rpy], press } = this.held;
    if (press && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) < SLACK) return;
    this.held.press = null;
    const level = new THREE.Plane(new THREE.Vector3(0, 0, 1), -from.z);
    const by = this.view.rayAt(event).ray.intersectPlane(level, new THREE.Vector3())?.sub(from);
    if (!by || by.length() > FURTHEST) return;
    const position = [x + rounded(by.x, DECIMALS), y + rounded(by.y, DECIMALS), z];
    this.link.input({ put: { item, position, rpy } });
  }
}
