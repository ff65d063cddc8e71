/** Foliage is made of cards: bent strips that carry the picture of a branch. */

import { type BufferGeometry, Vector3 } from "three";
import { geometryFrom } from "../../core/shapes.ts";
import type { Species } from "../types.ts";
import { seeded } from "./random.ts";

const UP = new Vector3(0, 0, 1);
const ROOT_SHADE = 0.55, TIP_SHADE = 1.1; // of a card's colour
const SKYWARD = 0.9; // the upward part of a card's normal, beside an outward part of 1

// Lengths are in m and angles in rad.
const CROWN_SEED = 11;
const GOLDEN_ANGLE = 2.4; // from one branch to the next
const VARIETY = {
  bearing: [-0.5, 0.5],
  rise: [-0.18, 0.18],
  length: [0.72, 1.08],
  roll: [-0.3, 0.3],
  shade: [0.7, 1.25],
} as const;
const LOWEST_SHADE = 0.8, SHADE_RISE = 0.3; // from the crown's foot to its top
const CROSSED = [-0.75, 0.75]; // the rolls of a branch's two cards
const BROADENING = 0.42; // the power by which fewer branches are broader
const HIGHEST_BRANCH = 0.25; // under the top
const LEADER = { below: 0.9, above: 0.2, halfWidth: 0.22 };
/** A loose branch. Its width is of its habit's, and each card is `across` and `up` in half widths. */
const LOOSE = {
  spine: [[-0.5, 0, 0], [0, 0, 0.05], [0.55, 0, 0.02]],
  halfWidth: 0.42,
  rootShade: 0.9,
  cards: [{ across: 1, up: 0.3, shade: 1 }, { across: 0.5, up: -0.7, shade: 0.9 }],
};

export class Cards {
  private readonly columns = { position: [], normal: [], color: [], uv: [], root: [] } as Record<string, number[]>;
  private readonly corners: number[] = [];

  /** A strip along some points. It is lit as the outside of a crown would be, and is darker towards its root. */
  add(spine: Vector3[], halfWidth: Vector3, shade = 1, rootShade = ROOT_SHADE): this {
    const { position, normal, color, uv, root } = this.columns;
    spine.forEach((point, k) => {
      const along = k / (spine.length - 1), first = root.length;
      const light = shade * (rootShade + (TIP_SHADE - rootShade) * along);
      for (const side of [-1, 1]) {
        const corner = point.clone().addScaledVector(halfWidth, side);
        position.push(...corner);
        normal.push(...corner.setZ(0).normalize().addScaledVector(UP, SKYWARD).normalize());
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
  const habit = HABITS[species], random = seeded(CROWN_SEED), cards = new Cards();
  const count = Math.round(habit.branches * share);
  for (let k = 0; k < count; k++) {
    const up = (k + random()) / count, bearing = GOLDEN_ANGLE * k + random(...VARIETY.bearing);
    const rise = habit.rise(up) + random(...VARIETY.rise);
    const length = habit.radius * habit.outline(up) * random(...VARIETY.length);
    const outward = new Vector3(Math.cos(bearing), Math.sin(bearing), 0);
    const half = (angle: number) =>
      outward.clone().multiplyScalar(Math.cos(angle)).setZ(Math.sin(angle)).setLength(length / 2);
    const root = new Vector3(0, 0, up * (habit.length - HIGHEST_BRANCH)), middle = root.clone().add(half(rise));
    const tip = middle.clone().add(half(rise + habit.bend)), chord = tip.clone().sub(root).normalize();
    const across = UP.clone().cross(outward).setLength(habit.width * length / 2 / share ** BROADENING);
    const roll = random(...VARIETY.roll), shade = random(...VARIETY.shade) * (LOWEST_SHADE + SHADE_RISE * up);
    const spine = share < 1 ? [root, tip] : [root, middle, tip];
    for (const turn of CROSSED) cards.add(spine, across.clone().applyAxisAngle(chord, roll + turn), shade);
  }
  const { below, above, halfWidth } = LEADER, leader = [-below, above].map((z) => new Vector3(0, 0, habit.length + z));
  return cards.add(leader, new Vector3(halfWidth, 0, 0)).add(leader, new Vector3(0, halfWidth, 0)).geometry();
}

/** A loose branch of unit length along x, centred on its origin. */
export function branchGeometry(species: Species): BufferGeometry {
  const spine = LOOSE.spine.map((point) => new Vector3(...point)), cards = new Cards();
  const half = LOOSE.halfWidth * HABITS[species].width;
  for (const { across, up, shade } of LOOSE.cards) {
    cards.add(spine, new Vector3(0, across * half, up * half), shade, LOOSE.rootShade);
  }
  return cards.geometry();
}
