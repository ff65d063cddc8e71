/** The spray of chips from the saw. */

import * as THREE from "three";
import type { Actor } from "../../core/stage.ts";

const CHIPS = 500;
const RATE = 600; // a second
const HIDDEN = -1e5; // m
const CHIP = { color: 0xf2ddb0, size: 0.022 };
const SOURCE = [0.42, -0.12, -0.68] as const; // m, in the head's frame
/** m/s in the head's frame, and the width of the range that each lies in. */
const THROW = { aside: 3, back: 2, faster: 5, up: 0.6, upScatter: 1.5 };
const DRAG = 1.5; // 1/s
const SINKING = 7; // m/s²
const LONGEST_STEP = 0.5; // s: a replay may jump

export class Sawdust {
  private readonly places = new THREE.BufferAttribute(new Float32Array(3 * CHIPS).fill(HIDDEN), 3);
  private readonly speeds = new Float32Array(3 * CHIPS);
  private next = 0;

  constructor(parent: THREE.Object3D) {
    const material = new THREE.PointsMaterial(CHIP);
    const points = new THREE.Points(new THREE.BufferGeometry().setAttribute("position", this.places), material);
    parent.add(Object.assign(points, { frustumCulled: false }));
  }

  /** `seconds` are simulated ones. */
  update(seconds: number, head: Actor, cutting: boolean): void {
    seconds = Math.min(seconds, LONGEST_STEP);
    const places = this.places.array, spread = (size: number) => size * (Math.random() - 0.5);
    for (let count = cutting ? RATE * seconds : 0; count > 0; count--, this.next = (this.next + 3) % places.length) {
      const x = spread(THROW.aside), y = -THROW.back - THROW.faster * Math.random();
      const speed = new THREE.Vector3(x, y, THROW.up + spread(THROW.upScatter)).applyQuaternion(head.rotation);
      speed.toArray(this.speeds, this.next);
      head.point(...SOURCE).addScaledVector(speed, -seconds * Math.random()).toArray(places, this.next);
    }
    for (let k = 0; k < places.length; k++) {
      places[k] += seconds * this.speeds[k];
      this.speeds[k] = this.speeds[k] * Math.exp(-DRAG * seconds) - (k % 3 === 2 ? SINKING * seconds : 0);
    }
    this.places.needsUpdate = true;
  }
}
