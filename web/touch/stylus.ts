/** The proxy as a ball, the device's position as a dot, and the force between them. */

import * as THREE from "three";
import { el, setText } from "../core/dom.ts";
import type { Page } from "../core/presentation.ts";
import type { Solids } from "../core/solids.ts";
import type { WorldScene, WorldStatus } from "../scene/types.ts";
import { Pointer } from "./pointer.ts";

const LEAST_SIZE = 0.005; // of the camera's distance

export class Stylus {
  private readonly reading = el("span.badge.figure#force");
  private readonly proxy = this.ball(new THREE.MeshLambertMaterial({ color: 0x1f77d0 }));
  private readonly hand = this.ball(
    new THREE.MeshBasicMaterial({ color: 0xe0246e, depthTest: false, transparent: true }),
  );
  private readonly arrow = new THREE.ArrowHelper(undefined, undefined, 1, 0xe0246e);

  constructor({ view, link, frame }: Page, private readonly touch: NonNullable<WorldScene["touch"]>, solids: Solids) {
    view.scene.add(this.proxy, this.hand, this.arrow);
    frame.tools.append(this.reading);
    if (link && touch.mouse) new Pointer(view, link, solids, touch.radius);
  }

  update({ touch }: WorldStatus, distance: number): void {
    if (!touch) return;
    const force = new THREE.Vector3().fromArray(touch.force), size = force.length();
    this.proxy.position.fromArray(touch.proxy);
    this.proxy.scale.setScalar(Math.max(this.touch.radius, LEAST_SIZE * distance));
    this.hand.position.fromArray(touch.hand);
    this.hand.scale.setScalar(0.4 * LEAST_SIZE * distance);
    if ((this.arrow.visible = size > 0)) {
      this.arrow.position.copy(this.proxy.position);
      this.arrow.setDirection(force.normalize());
      this.arrow.setLength(distance * (0.02 + 0.1 * size / (size + 10)), 0.012 * distance, 0.007 * distance);
    }
    setText(this.reading, `${size.toFixed(2)} N`);
  }

  private ball(material: THREE.Material): THREE.Mesh {
    return Object.assign(new THREE.Mesh(new THREE.SphereGeometry(1, 20, 14), material), { castShadow: true });
  }
}
