/** The spray of chips from the saw. */

import * as THREE from "three";
import type { Actor } from "../../core/stage.ts";

const CHIPS = 500;
const RATE = 600; // a second
const HIDDEN = -1e5; // m

export class Sawdust {
  private readonly places = new THREE.BufferAttribute(new Float32Array(3 * CHIPS).fill(HIDDEN), 3);
  private readonly speeds = new Float32Array(3 * CHIPS);
  private next = 0;

  constructor(parent: THREE.Object3D) {
    const material = new THREE.PointsMaterial({ color: 0xf2ddb0, size: 0.022 });
    const points = new THREE.Points(new THREE.BufferGeometry().setAttribute("position", this.places), material);
    parent.add(Object.assign(points, { frustumCulled: false }));
  }

  /** `seconds` are simulated ones. */
  update(seconds: number, head: Actor, cutting: boolean): void {
    const places = this.places.array, spread = (size: number) => size * (Math.random() - 0.5);
    for (let count = cutting ? RATE * seconds : 0; count > 0; count--, this.next = (this.next + 3) % places.length) {
      const speed = new THREE.Vector3(spread(3), -2 - 5 * Math.random(), 0.6 + spread(1.5)).applyQuaternion(
        head.rotation,
      );
      speed.toArray(this.speeds, this.next);
      head.point(0.42, -0.12, -0.68).addScaledVector(speed, -seconds * Math.random()).toArray(places, this.next);
    }
    for (let k = 0; k < places.length; k++) {
      places[k] += seconds * this.speeds[k];
      this.speeds[k] = this.speeds[k] * Math.exp(-1.5 * seconds) - (k % 3 === 2 ? 7 * seconds : 0);
    }
    this.places.needsUpdate = true;
  }
}
