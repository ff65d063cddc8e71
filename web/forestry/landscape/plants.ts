/** Low plants round the machine, of which the physics knows nothing. */

import * as THREE from "three";
import { Flock } from "../../core/flock.ts";
import { geometryFrom } from "../../core/shapes.ts";
import type { View } from "../../core/view.ts";
import { tuft } from "./foliage.ts";
import type { Ground } from "./ground.ts";
import { ANY_BEARING, seeded } from "./random.ts";
import { leafMaterial } from "./shading.ts";

const RANGE = 36, SPACING = 0.7; // m
const DROWNED = 0.85; // of wetness
const CRUSHED = 0.005; // m of rut
const RUT_CHANGES = 12; // to tiles of ruts, after which they are sown again
const RESOW = RANGE / 8; // m that the focus moves before they are sown again
const SHRINKING = 0.25; // of the range, at its edge
const SEED_PER_COLUMN = 7919, SEED_PER_ROW = 104729; // primes

/** Of unit width. Each card leans by up to `lean`, which varies with `leanWaves` times its bearing. */
const CLUMP = {
  bearings: [0, 1.05, 2.1],
  height: 0.42,
  sunk: 0.02,
  lean: 0.15,
  leanWaves: 3,
  shade: 0.7,
  lighter: 0.45,
};
const CARD = [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]]; // two triangles
/** Two waves, each bent by a slower one, in rad/m and rad. Their product lays out the patches, from −1 to 1. */
const PATCHES = { x: 0.45, xBend: 0.3, y: 0.38, yBend: 0.21, meander: 2 };
const SPARSEST = 0.22, DENSER = 0.9; // the share of cells that have a plant, and its rise towards a patch's middle
const GRASS_BELOW = [-0.8, 0] as const; // the patches' value, at which bilberry gives way
const SIZES = [0.45, 0.95] as const, WIDENING = 1.2;
const TINT = { red: [0.8, 1.3], blue: 0.9, shade: [0.75, 1.1] } as const;

function patchAt(x: number, y: number): number {
  const wave = (phase: number, bend: number) => Math.sin(phase + PATCHES.meander * Math.sin(bend));
  return wave(PATCHES.x * x, PATCHES.xBend * y) * wave(PATCHES.y * y, PATCHES.yBend * x);
}

/** Three upright cards in a star, lit as the ground is. */
function clump(): THREE.BufferGeometry {
  const position: number[] = [], uv: number[] = [], color: number[] = [];
  for (const bearing of CLUMP.bearings) {
    for (const [u, up] of CARD) {
      const lean = CLUMP.lean * up * Math.cos(CLUMP.leanWaves * bearing), x = Math.cos(bearing), y = Math.sin(bearing);
      position.push((u - 0.5) * x - lean * y, (u - 0.5) * y + lean * x, CLUMP.height * up - CLUMP.sunk);
      uv.push(u, 1 - up);
      color.push(...Array(3).fill(CLUMP.shade + CLUMP.lighter * up));
    }
  }
  return geometryFrom({ position, normal: position.map((_, k) => k % 3 === 2 ? 1 : 0), uv, color });
}

export class Plants {
  private readonly flocks: Flock<number>[];
  private readonly middle = new THREE.Vector3(Infinity, 0, 0);
  private rutChanges = 0;

  constructor(view: View, private readonly ground: Ground) {
    this.flocks = (["berry", "grass"] as const).map((kind) => new Flock(view.scene, clump(), leafMaterial(tuft(kind))));
    for (const { mesh } of this.flocks) mesh.castShadow = false;
  }

  follow(focus: THREE.Vector3, visible: boolean): void {
    for (const { mesh } of this.flocks) mesh.visible = visible;
    const { changes } = this.ground.ruts;
    if (focus.distanceTo(this.middle) < RESOW && Math.abs(changes - this.rutChanges) < RUT_CHANGES) return;
    this.rutChanges = changes;
    this.middle.copy(focus);
    for (const flock of this.flocks) flock.clear();
    const cells = Math.ceil(RANGE / SPACING);
    const [column, row] = [Math.round(focus.x / SPACING), Math.round(focus.y / SPACING)];
    for (let i = column - cells; i <= column + cells; i++) {
      for (let j = row - cells; j <= row + cells; j++) this.sow(i, j, Math.hypot(i - column, j - row) / cells);
    }
  }

  /** What grows in a cell depends only on where the cell is. Plants shrink away towards the edge of the range. */
  private sow(i: number, j: number, outward: number): void {
    const random = seeded(i * SEED_PER_COLUMN + j * SEED_PER_ROW), [berry, grass] = this.flocks;
    const x = (i + random()) * SPACING, y = (j + random()) * SPACING, patch = patchAt(x, y);
    if (outward > 1 || random() > SPARSEST + DENSER * Math.abs(patch)) return;
    if (this.ground.ruts.depthAt(x, y) > CRUSHED || this.ground.wetness.at(x, y) > DROWNED) return;
    const size = random(...SIZES) * Math.min((1 - outward) / SHRINKING, 1);
    const flock = patch < random(...GRASS_BELOW) ? grass : berry;
    const scale = new THREE.Vector3(WIDENING * size, WIDENING * size, size);
    const matrix = new THREE.Matrix4().makeRotationZ(random(...ANY_BEARING)).scale(scale);
    const tint = new THREE.Color(random(...TINT.red), 1, TINT.blue).multiplyScalar(random(...TINT.shade));
    flock.add(flock.keys.length, matrix.setPosition(x, y, this.ground.heightAt(x, y)), tint);
  }
}
