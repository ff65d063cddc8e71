/** The proxy as a ball, the device's position as a dot, and the force between them. */

import * as THREE from "three";
import { el, setText } from "../core/dom.ts";
import type { Page } from "../core/presentation.ts";
import type { Solids } from "../core/solids.ts";
import { FORCE_COLOUR } from "../scene/dragging.ts";
import type { WorldScene, WorldStatus } from "../scene/types.ts";
import { Pointer } from "./pointer.ts";

// Of the camera's distance:
const LEAST_SIZE = 0.005, HAND_SIZE = 0.002;
const ARROW = { least: 0.02, growth: 0.1, headLength: 0.012, headWidth: 0.007 };

const HALF_GROWN = 10; // N, at which the arrow has half of its growth
const PROXY_COLOUR = 0x1f77d0;
const BALL_SEGMENTS = [20, 14];

export class Stylus {
  private readonly reading = el("span.badge.figure#force");
  private readonly proxy = this.ball(new THREE.MeshLambertMaterial({ color: PROXY_COLOUR }));
  private readonly hand = this.ball(
    new THREE.MeshBasicMaterial({ color: FORCE_COLOUR, depthTest: false, transparent: true }),
  );
  private readonly arrow = new THREE.ArrowHelper(undefined, undefined, 1, FORCE_COLOUR);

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
    this.hand.scale.setScalar(HAND_SIZE * distance);
    if ((this.arrow.visible = size > 0)) {
      this.arrow.position.copy(this.proxy.position);
      this.arrow.setDirection(force.normalize());
      const length = ARROW.least + ARROW.growth * size / (size + HALF_GROWN);
      this.arrow.setLength(length * distance, ARROW.headLength * distance, ARROW.headWidth * distance);
    }
    setText(this.reading, `${size.toFixed(2)} N`);
  }

  private ball(material: THREE.Material): THREE.Mesh {
    return Object.assign(new THREE.Mesh(new THREE.SphereGeometry(1, ...BALL_SEGMENTS), material), { castShadow: true });
  }
}
