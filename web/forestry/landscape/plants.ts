/** Low plants round the machine, of which the physics knows nothing. */

import * as THREE from "three";
import { InstanceSet } from "../../core/instances.ts";
import { geometryFrom } from "../../core/shapes.ts";
import type { View } from "../../core/view.ts";
import { tuft } from "./foliage.ts";
import type { Ground } from "./ground.ts";
import { ANY_BEARING, type Random } from "./random.ts";
import { Scatter } from "./scatter.ts";
import { leafMaterial } from "./shading.ts";

const GRID = { range: 36, spacing: 0.7, renewal: 4.5, shrinking: 0.25, seeds: [7919, 104729] } as const;
const DROWNED = 0.85; // of wetness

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
  private readonly sets: InstanceSet<number>[];
  private readonly scatter: Scatter;

  constructor(view: View, private readonly ground: Ground) {
    this.sets = (["berry", "grass"] as const).map((kind) =>
      new InstanceSet(view.scene, clump(), leafMaterial(tuft(kind)))
    );
    this.scatter = new Scatter(GRID, ground.ruts, this.sets, this.sow.bind(this));
  }

  follow(focus: THREE.Vector3, visible: boolean): void {
    this.scatter.follow(focus);
    for (const { mesh } of this.sets) mesh.visible = visible; // last, because adding to one shows it
  }

  private sow(x: number, y: number, share: number, random: Random): void {
    const [berry, grass] = this.sets, patch = patchAt(x, y);
    if (random() > SPARSEST + DENSER * Math.abs(patch) || this.ground.wetness.at(x, y) > DROWNED) return;
    const size = random(...SIZES) * share;
    const set = patch < random(...GRASS_BELOW) ? grass : berry;
    const scale = new THREE.Vector3(WIDENING * size, WIDENING * size, size);
    const matrix = new THREE.Matrix4().makeRotationZ(random(...ANY_BEARING)).scale(scale);
    const tint = new THREE.Color(random(...TINT.red), 1, TINT.blue).multiplyScalar(random(...TINT.shade));
    set.add(set.keys.length, matrix.setPosition(x, y, this.ground.heightAt(x, y)), tint);
  }
}
