/** The mouse as a device. It hovers over what it points at, and a press pushes on in the direction of view. */

import * as THREE from "three";
import { HEARTBEAT, type ServerLink } from "../core/link.ts";
import type { Solids } from "../core/solids.ts";
import type { View } from "../core/view.ts";

const HOVER = 0.002, PRESS = 0.002; // of the camera's distance: above the surface, and into it for each notch
const SETTLE = 60; // ms for the proxy to come to where it is pressed

export class Pointer {
  private readonly position = new THREE.Vector3();
  private held: { distance: number; grabs: boolean; pressing: boolean; last: PointerEvent } | null = null;

  constructor(private readonly view: View, private readonly link: ServerLink, solids: Solids, radius: number) {
    const { canvas } = view;
    const hover = (event: PointerEvent) => {
      const caster = view.rayAt(event), { ray } = caster, hit = solids.pick(caster);
      const distance = hit && hit.point.distanceTo(ray.origin);
      if (distance) ray.at(distance * (1 - HOVER) - 2 * radius, this.position);
      this.send();
      return distance;
    };
    canvas.addEventListener("pointermove", (event) => this.held ? this.press(event) : hover(event));
    canvas.addEventListener("pointerdown", (event) => {
      const distance = link.takes(event) && hover(event);
      if (!distance) return;
      event.preventDefault();
      canvas.setPointerCapture(event.pointerId);
      const grabs = event.ctrlKey || event.metaKey;
      const held = this.held = {
        distance: distance * (1 + PRESS) - radius,
        grabs,
        pressing: false as boolean,
        last: event,
      };
      setTimeout(() => {
        held.pressing = true;
        if (this.held === held) this.press(held.last);
      }, SETTLE);
    });
    addEventListener("wheel", (event) => {
      if (!this.held) return;
      event.stopPropagation();
      this.held.distance *= 1 - PRESS * Math.sign(event.deltaY);
      this.press(this.held.last);
    }, { capture: true });
    canvas.addEventListener("lostpointercapture", () => this.letGo());
    addEventListener("blur", () => this.letGo());
    setInterval(() => this.send(), HEARTBEAT);
  }

  private press(event: PointerEvent): void {
    this.held!.last = event;
    if (!this.held!.pressing) return;
    this.view.rayAt(event).ray.at(this.held!.distance, this.position);
    this.send();
  }

  private letGo(): void {
    this.held = null;
    this.send();
  }

  private send(): void {
    const pointer = { position: this.position.toArray(), pressed: !!this.held?.pressing, grabs: !!this.held?.grabs };
    this.link.input({ pointer });
  }
}
