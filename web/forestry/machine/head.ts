/** The bodywork of the built-in harvester's head. Upright, it opens towards +x and a stem runs along z. */

import * as THREE from "three";
import { BLACK, BRIGHT, DARK, GREY, PAINT, RED, STEEL } from "./kit.ts";
import { type Bodywork, both, box, hose, type Outline, painted, pin, plate, profile, repeated, rod } from "./kit.ts";

const OUTLINES = {
  tiltArm: [[0.09, -0.05], [-0.14, -0.05], [-0.34, -0.55], [-0.1, -1.2], [0.1, -1.17], [-0.13, -0.55]],
  cover: [[0.18, -0.55], [-0.18, -0.55], [-0.27, -0.3], [-0.27, 0.35], [-0.08, 0.66], [0.18, 0.66]],
  topKnife: [[0.15, 0.2], [0.42, 0.2], [0.33, 0.11], [0.3, 0], [0.33, -0.11], [0.42, -0.2], [0.15, -0.2]],
  sawBox: [[0.32, -0.38], [0.32, 0.58], [0.12, 0.58], [-0.1, 0.42], [-0.24, 0.2], [-0.24, -0.2], [0, -0.38]],
  knifeBack: [[-0.05, 0.04], [0.15, 0.12], [0.35, 0.12], [0.52, 0.03]],
  bladeBack: [[0.16, 0.06], [0.34, 0.07], [0.5, 0]],
  knifeEdge: [[0.62, -0.13], [0.48, -0.02], [0.33, 0.04], [0.16, 0.03]],
  knifeHeel: [[0, -0.05]],
  rollerArm: [[-0.06, -0.04], [-0.04, 0.1], [0.1, 0.24], [0.17, 0.24], [0.17, -0.04]],
  rollerGuard: [[0.1, 0.24], [0.1, 0.28], [0.48, 0.28], [0.48, 0.05], [0.44, 0.05], [0.44, 0.24]],
} satisfies Record<string, Outline>;

const SLATS = 4;
const HINGES = { zs: [0.62, 0, -0.38], x: 0.2, y: 0.3, halfLength: 0.12, radius: 0.055 };
const SPIKES = { count: 36, rows: 3, rowSpacing: 0.075, circle: 0.14, radius: 0.02, length: 0.04, sides: 4 };
const SAW = { straight: 0.76, nose: 0.78, halfBar: 0.045, halfChain: 0.06 };

function scaled(outline: Outline, { x = 1, y = 1 }): Outline {
  return outline.map((point) => [x * point[0], y * point[1]]);
}

export function tiltFrame(): Bodywork {
  return {
    yoke: box({ size: [0.24, 0.74, 0.16], at: [-0.03, 0, -0.09], paint: DARK, rounding: 0.05 }),
    pivot: pin({ at: [0, 0, -1.1], width: 0.8, radius: 0.06 }),
    sides: both((side) => ({
      arm: profile({ outline: OUTLINES.tiltArm, width: 0.06, paint: DARK, y: 0.34 * side }),
      hose: hose({
        through: [[0, 0.1 * side, 0.2], [-0.35, 0.14 * side, 0.1], [-0.52, 0.16 * side, -0.45], [
          -0.15,
          0.16 * side,
          -1.05,
        ]],
        radius: 0.028,
      }),
    })),
  };
}

export function headFrame(): Bodywork {
  const { zs, x, y, halfLength, radius } = HINGES;
  const hinge = (y: number, z: number) =>
    rod({ from: [x, y, z - halfLength], to: [x, y, z + halfLength], radius, paint: DARK });
  return {
    cover: profile({ outline: OUTLINES.cover, width: 0.56, paint: PAINT, bevel: 0.05 }),
    bed: box({ size: [0.14, 0.42, 1.3], at: [0.22, 0, 0.02], paint: DARK, rounding: 0.02 }),
    sawBox: plate({ outline: OUTLINES.sawBox, height: 0.19, paint: RED, z: -0.655 }),
    skid: plate({ outline: scaled(OUTLINES.sawBox, { x: 0.8, y: 0.85 }), height: 0.03, paint: DARK, z: -0.755 }),
    topKnife: plate({ outline: OUTLINES.topKnife, height: 0.12, paint: STEEL, z: 0.72 }),
    measuringWheel: pin({ at: [0.25, 0, 0.25], width: 0.05, radius: 0.075 }),
    bedRoller: pin({ at: [0.22, 0, -0.15], width: 0.26, radius: 0.09, paint: GREY }),
    vent: repeated(SLATS, (k) => box({ size: [0.02, 0.3, 0.035], at: [-0.272, 0, -0.12 + 0.1 * k], paint: BLACK })),
    hinges: both((side) => zs.map((z) => hinge(y * side, z))),
  };
}

export function knife(side: number): Bodywork {
  const { knifeBack, bladeBack, knifeEdge, knifeHeel } = OUTLINES, mirror = { y: side };
  return {
    arm: plate({ outline: scaled([...knifeBack, ...knifeEdge, ...knifeHeel], mirror), height: 0.09, paint: DARK }),
    blade: plate({ outline: scaled([...bladeBack, ...knifeEdge], mirror), height: 0.07, paint: STEEL, z: 0.06 }),
  };
}

export function rollerArm(side: number): Bodywork {
  return {
    arm: plate({ outline: scaled(OUTLINES.rollerArm, { y: side }), height: 0.2, paint: PAINT }),
    guard: plate({ outline: scaled(OUTLINES.rollerGuard, { y: side }), height: 0.16, paint: PAINT }),
  };
}

export function roller(): Bodywork {
  const { count, rows, rowSpacing, circle, radius, length, sides } = SPIKES;
  return {
    drum: rod({ from: [-0.11, 0, 0], to: [0.11, 0, 0], radius: 0.125, paint: GREY, sides: 16 }),
    axle: rod({ from: [-0.14, 0, 0], to: [0.14, 0, 0], radius: 0.06, paint: BLACK }),
    spikes: repeated(count, (k) => {
      const x = rowSpacing * (k % rows - (rows - 1) / 2), cone = new THREE.ConeGeometry(radius, length, sides);
      return painted(cone.translate(x, circle, 0).rotateX(2 * Math.PI * k / count), STEEL);
    }),
  };
}

export function sawBar(): Bodywork {
  const { straight, nose } = SAW;
  const bar = (half: number): Outline => [[-half, 0], [-half, straight], [0, nose + half], [half, straight], [half, 0]];
  return {
    bar: plate({ outline: bar(SAW.halfBar), height: 0.016, paint: BRIGHT }),
    chain: plate({ outline: bar(SAW.halfChain), height: 0.008, paint: BLACK }),
    sprocket: rod({ from: [0, 0, -0.03], to: [0, 0, 0.03], radius: 0.08, paint: DARK }),
  };
}
