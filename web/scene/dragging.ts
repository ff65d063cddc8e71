/** Pulling a body with the mouse. The pointer moves in the plane that faces the camera. */

import * as THREE from "three";
import { HEARTBEAT, type ServerLink } from "../core/link.ts";
import type { Solids } from "../core/solids.ts";
import type { Actor } from "../core/stage.ts";
import { LAYERS, type View } from "../core/view.ts";

/** Of what a hand does to the scene. */
export const FORCE_COLOUR = 0xe0246e;

export class Dragging {
  private held: { actor: Actor; anchor: THREE.Vector3; plane: THREE.Plane } | null = null;
  private readonly target = new THREE.Vector3();
  private readonly line = new THREE.Line(
    new THREE.BufferGeometry().setFromPoints([this.target, this.target]),
    new THREE.LineBasicMaterial({ color: FORCE_COLOUR, depthTest: false }),
  );

  constructor(private readonly view: View, private readonly link: ServerLink, solids: Solids) {
    view.scene.add(Object.assign(this.line, { frustumCulled: false, renderOrder: LAYERS.marks }));
    view.canvas.addEventListener("pointerdown", (event) => {
      const hit = link.takes(event) && solids.pick(view.rayAt(event));
      if (!hit || hit.actor.thing.static) return;
      event.preventDefault();
      view.canvas.setPointerCapture(event.pointerId);
      const { actor, point } = hit, facing = view.camera.getWorldDirection(new THREE.Vector3());
      const anchor = point.clone().sub(actor.position).applyQuaternion(actor.rotation.clone().invert());
      this.held = { actor, anchor, plane: new THREE.Plane().setFromNormalAndCoplanarPoint(facing, point) };
      this.target.copy(point);
    });
    view.canvas.addEventListener("pointermove", (event) => {
      if (this.held && view.rayAt(event).ray.intersectPlane(this.held.plane, this.target)) this.send();
    });
    view.canvas.addEventListener("lostpointercapture", () => this.letGo());
    addEventListener("blur", () => this.letGo());
    setInterval(() => this.send(), HEARTBEAT);
  }

  update(): void {
    this.line.visible = !!this.held;
    if (this.held) {
      this.line.geometry.setFromPoints([this.held.actor.point(...this.held.anchor.toArray()), this.target]);
    }
  }

  private send(): void {
    if (!this.held) return;
    const { actor, anchor } = this.held;
    this.link.input({ drag: { thing: actor.thing.id, anchor: anchor.toArray(), target: this.target.toArray() } });
  }

  private letGo(): void {
    if (this.held) this.link.input({ drop: true });
    this.held = null;
  }
}
