/** Scenery that the physics knows nothing of: low plants, and a forest beyond the edge of the site. */

import * as THREE from "three";
import { Flock } from "../../core/flock.ts";
import { geometryFrom } from "../../core/shapes.ts";
import { Actor } from "../../core/stage.ts";
import type { View } from "../../core/view.ts";
import type { Tree } from "../types.ts";
import type { Ground } from "./ground.ts";
import { seeded } from "./random.ts";
import { leafMaterial } from "./shading.ts";
import { tuft } from "./textures.ts";

const PLANT_RANGE = 36; // m
const PLANT_SPACING = 0.7; // m
const BELT = 45; // m, the depth of the distant forest
const BELT_SPACING = 13; // m² for each of its trees
const MOST_DISTANT_TREES = 2600;

export function distantForest(ground: Ground, detailed: boolean): Actor[] {
  const random = seeded(21), { min, max } = ground.bounds, size = max.clone().sub(min);
  const belt = 2 * BELT * (size.x + size.y + 2 * BELT), trees: Actor[] = [];
  while (trees.length < Math.min(belt / BELT_SPACING, MOST_DISTANT_TREES) / (detailed ? 1 : 5)) {
    const place = new THREE.Vector2(random(min.x - BELT, max.x + BELT), random(min.y - BELT, max.y + BELT));
    if (ground.bounds.distanceToPoint(place) <= random(0, 8)) continue;
    const kind = random(), species = kind < 0.58 ? "spruce" : kind < 0.85 ? "pine" : "birch", height = random(13, 25);
    const crown = height * { spruce: 0.12, pine: 0.5, birch: 0.3 }[species], dbh = height / 80;
    const stem = { dbh, base: 1.3 * dbh, height, from: 0, to: height };
    const look: Tree = { kind: "tree", species, ...stem, crown, spread: 0.8 + height / 14, bare: 0 };
    const actor = new Actor({ id: -1 - trees.length, look });
    actor.position.set(place.x, place.y, ground.heightAt(place.x, place.y));
    trees.push(actor);
  }
  return trees;
}

/** Three upright cards in a star, lit as the ground is. */
function clump(): THREE.BufferGeometry {
  const position: number[] = [], uv: number[] = [], color: number[] = [];
  for (const bearing of [0, 1.05, 2.1]) {
    for (const [u, up] of [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]]) {
      const lean = 0.15 * up * Math.cos(3 * bearing), x = Math.cos(bearing), y = Math.sin(bearing);
      position.push((u - 0.5) * x - lean * y, (u - 0.5) * y + lean * x, 0.42 * up - 0.02);
      uv.push(u, 1 - up);
      color.push(...Array(3).fill(0.7 + 0.45 * up));
    }
  }
  return geometryFrom({ position, normal: position.map((_, k) => k % 3 === 2 ? 1 : 0), uv, color });
}

export class Plants {
  private readonly flocks: Flock<number>[];
  private readonly middle = new THREE.Vector3(Infinity, 0, 0);

  constructor(view: View, private readonly ground: Ground) {
    this.flocks = (["berry", "grass"] as const).map((kind) => new Flock(view.scene, clump(), leafMaterial(tuft(kind))));
    for (const { mesh } of this.flocks) mesh.castShadow = false;
  }

  follow(focus: THREE.Vector3, visible: boolean): void {
    for (const { mesh } of this.flocks) mesh.visible = visible;
    if (focus.distanceTo(this.middle) < PLANT_RANGE / 8) return;
    this.middle.copy(focus);
    for (const flock of this.flocks) flock.clear();
    const cells = Math.ceil(PLANT_RANGE / PLANT_SPACING);
    const [column, row] = [Math.round(focus.x / PLANT_SPACING), Math.round(focus.y / PLANT_SPACING)];
    for (let i = column - cells; i <= column + cells; i++) {
      for (let j = row - cells; j <= row + cells; j++) this.sow(i, j, Math.hypot(i - column, j - row) / cells);
    }
  }

  /** What grows in a cell depends only on where the cell is. Plants shrink away towards the edge of the range. */
  private sow(i: number, j: number, outward: number): void {
    const random = seeded(i * 7919 + j * 104729),
      x = (i + random()) * PLANT_SPACING,
      y = (j + random()) * PLANT_SPACING;
    const patch = Math.sin(0.45 * x + 2 * Math.sin(0.3 * y)) * Math.sin(0.38 * y + 2 * Math.sin(0.21 * x));
    if (outward > 1 || random() > 0.22 + 0.9 * Math.abs(patch)) return;
    const size = random(0.45, 0.95) * Math.min(4 * (1 - outward), 1),
      flock = this.flocks[patch < random(-0.8, 0) ? 1 : 0];
    const matrix = new THREE.Matrix4().makeRotationZ(random(0, 7)).scale(
      new THREE.Vector3(1.2 * size, 1.2 * size, size),
    );
    const tint = new THREE.Color(random(0.8, 1.3), 1, 0.9).multiplyScalar(random(0.75, 1.1));
    flock.add(flock.keys.length, matrix.setPosition(x, y, this.ground.heightAt(x, y)), tint);
  }
}
