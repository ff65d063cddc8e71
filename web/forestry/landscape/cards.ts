/** Foliage is made of cards: bent strips that carry the picture of a branch. */

import { type BufferGeometry, Vector3 } from "three";
import { geometryFrom } from "../../core/shapes.ts";
import type { Species } from "../types.ts";
import { seeded } from "./random.ts";

const UP = new Vector3(0, 0, 1);

export class Cards {
  private readonly columns = { position: [], normal: [], color: [], uv: [], root: [] } as Record<string, number[]>;
  private readonly corners: number[] = [];

  /** A strip along some points. It is lit as the outside of a crown would be, and is darker towards its root. */
  add(spine: Vector3[], halfWidth: Vector3, shade = 1, rootShade = 0.55): this {
    const { position, normal, color, uv, root } = this.columns;
    spine.forEach((point, k) => {
      const along = k / (spine.length - 1),
        first = root.length,
        light = shade * (rootShade + (1.1 - rootShade) * along);
      for (const side of [-1, 1]) {
        const corner = point.clone().addScaledVector(halfWidth, side);
        position.push(...corner);
        normal.push(...corner.setZ(0).normalize().addScaledVector(UP, 0.9).normalize());
        color.push(light, light, light);
        uv.push(along, (side + 1) / 2);
        root.push(spine[0].z);
      }
      if (k) this.corners.push(first - 2, first, first + 1, first - 2, first + 1, first - 1);
    });
    return this;
  }

  geometry(): BufferGeometry {
    return geometryFrom(this.columns, this.corners);
  }
}

interface Habit {
  /** m, of the typical crown, which is scaled to fit each tree. */
  length: number;
  radius: number;
  branches: number;
  /** Each of these takes the share of the way up the crown. */
  outline(up: number): number;
  rise(up: number): number;
  /** rad by which a branch turns up over its outer half */
  bend: number;
  /** over its length */
  width: number;
}

export const HABITS: Record<Species, Habit> = {
  spruce: {
    length: 13.5,
    radius: 1.7,
    branches: 210,
    outline: (up) => 1.3 * Math.min(0.7 + 3 * up, 1) * (1 - up) ** 0.85 + 0.14,
    rise: (up) => -0.62 + 1.1 * up ** 2,
    bend: 0.4,
    width: 0.56,
  },
  pine: {
    length: 9,
    radius: 1.7,
    branches: 84,
    outline: (up) => 1.4 * Math.min(0.65 + 1.4 * up, 1) * Math.sqrt(1 - up ** 2) + 0.25,
    rise: (up) => -0.15 + 0.85 * up,
    bend: 0.35,
    width: 0.66,
  },
  birch: {
    length: 10,
    radius: 1.7,
    branches: 96,
    outline: (up) => 1.45 * Math.min(0.7 + 1.2 * up, 1) * Math.sqrt(1 - up ** 2) + 0.3,
    rise: (up) => 0.7 + 0.3 * up,
    bend: -1.0,
    width: 0.62,
  },
};

/** Its origin is at the lowest branch. `share` of the branches are grown, and are the broader for it. */
export function crownGeometry(species: Species, share: number): BufferGeometry {
  const habit = HABITS[species], random = seeded(11), cards = new Cards(), count = Math.round(habit.branches * share);
  for (let k = 0; k < count; k++) {
    const up = (k + random()) / count,
      bearing = 2.4 * k + random(-0.5, 0.5),
      rise = habit.rise(up) + random(-0.18, 0.18);
    const length = habit.radius * habit.outline(up) * random(0.72, 1.08);
    const outward = new Vector3(Math.cos(bearing), Math.sin(bearing), 0);
    const half = (angle: number) =>
      outward.clone().multiplyScalar(Math.cos(angle)).setZ(Math.sin(angle)).setLength(length / 2);
    const root = new Vector3(0, 0, up * (habit.length - 0.25)), middle = root.clone().add(half(rise));
    const tip = middle.clone().add(half(rise + habit.bend)), chord = tip.clone().sub(root).normalize();
    const across = UP.clone().cross(outward).setLength(habit.width * length / 2 / share ** 0.42);
    const roll = random(-0.3, 0.3), shade = random(0.7, 1.25) * (0.8 + 0.3 * up);
    for (const turn of [-0.75, 0.75]) {
      cards.add(
        share < 1 ? [root, tip] : [root, middle, tip],
        across.clone().applyAxisAngle(chord, roll + turn),
        shade,
      );
    }
  }
  const leader = [new Vector3(0, 0, habit.length - 0.9), new Vector3(0, 0, habit.length + 0.2)];
  return cards.add(leader, new Vector3(0.22, 0, 0)).add(leader, new Vector3(0, 0.22, 0)).geometry();
}

/** A loose branch of unit length along x, centred on its origin. */
export function branchGeometry(species: Species): BufferGeometry {
  const spine = [new Vector3(-0.5, 0, 0), new Vector3(0, 0, 0.05), new Vector3(0.55, 0, 0.02)];
  const half = 0.42 * HABITS[species].width;
  return new Cards().add(spine, new Vector3(0, half, 0.3 * half), 1, 0.9)
    .add(spine, new Vector3(0, 0.5 * half, -0.7 * half), 0.9, 0.9).geometry();
}
