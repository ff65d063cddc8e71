/** Pebbles, dead sticks and cushions of moss round the machine. They are too low to matter to the physics. */

import * as THREE from "three";
import { InstanceSet } from "../../core/instances.ts";
import type { View } from "../../core/view.ts";
import type { Ground } from "./ground.ts";
import { ANY_BEARING, type Random, type Range } from "./random.ts";
import { Scatter } from "./scatter.ts";

const RANGES = { high: 34, low: 22 }; // m
const GRID = { spacing: 0.9, renewal: 4, shrinking: 0.2, seeds: [15485863, 6151] } as const;
const SHADE: Range = [0.65, 1.25];

/** `share` is of the cells, and the sizes are half ones, in m. */
interface Kind {
  shape: () => THREE.BufferGeometry;
  colour: number;
  share: number;
  long: Range;
  wide: Range;
  high: Range;
}

const pebble = () => new THREE.IcosahedronGeometry(1, 0);
const cushion = () =>
  new THREE.SphereGeometry(1, 7, 2, 0, 2 * Math.PI, 0, Math.PI / 2).rotateX(Math.PI / 2).translate(0, 0, -0.25);
const stick = () => new THREE.CylinderGeometry(0.5, 1, 2, 4, 1, true).rotateZ(Math.PI / 2).translate(0, 0, 0.8);
const KINDS: Kind[] = [
  { shape: pebble, colour: 0x74716a, share: 0.13, long: [0.06, 0.2], wide: [0.06, 0.15], high: [0.04, 0.09] },
  { shape: stick, colour: 0x6b5d4c, share: 0.26, long: [0.2, 0.75], wide: [0.01, 0.025], high: [0.01, 0.025] },
  { shape: cushion, colour: 0x56652f, share: 0.08, long: [0.18, 0.42], wide: [0.16, 0.32], high: [0.07, 0.14] },
];

export class Litter {
  private readonly sets: InstanceSet<number>[];
  private readonly scatter: Scatter;

  constructor(view: View, private readonly ground: Ground) {
    const range = view.detailed ? RANGES.high : RANGES.low;
    this.sets = KINDS.map(({ shape, colour }) =>
      new InstanceSet(view.scene, shape(), new THREE.MeshLambertMaterial({ color: colour }))
    );
    this.scatter = new Scatter({ ...GRID, range }, ground.ruts, this.sets, this.strew.bind(this));
  }

  follow(focus: THREE.Vector3): void {
    this.scatter.follow(focus);
  }

  /** It lies along the slope. */
  private strew(x: number, y: number, scale: number, random: Random): void {
    const { ground } = this;
    let draw = random();
    const index = KINDS.findIndex(({ share }) => (draw -= share) < 0);
    if (index < 0) return;
    const { long, wide, high } = KINDS[index],
      size = new THREE.Vector3(random(...long), random(...wide), random(...high));
    const bearing = random(...ANY_BEARING), z = ground.heightAt(x, y);
    const rise = ground.heightAt(x + size.x * Math.cos(bearing), y + size.x * Math.sin(bearing)) - z;
    const matrix = new THREE.Matrix4().makeRotationFromEuler(
      new THREE.Euler(0, -Math.atan2(rise, size.x), bearing, "ZYX"),
    );
    matrix.scale(size.multiplyScalar(scale)).setPosition(x, y, z);
    this.sets[index].add(this.sets[index].keys.length, matrix, new THREE.Color().setScalar(random(...SHADE)));
  }
}
