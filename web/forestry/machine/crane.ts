/** The bodywork of the built-in machines' cranes. A boom lies along its x axis. */

import type { Triple } from "../../core/wire.ts";
import { BLACK, DARK, GREY, LAMP, PAINT, STEEL } from "./kit.ts";
import { type Bodywork, both, box, hose, type Outline, pin, profile, rod } from "./kit.ts";

/** A hydraulic cylinder between points of two links. */
export interface Ram {
  barrel: [link: string, at: Triple];
  piston: [link: string, at: Triple];
  length: number;
  radius: number;
}

/** The boom's pivot is so high on the pillar. The lifting cylinder's foot is on that, and its eye on the boom. */
export interface Sizes {
  pivot: number;
  boom: number;
  outerBoom: number;
  liftFoot: Triple;
  liftEye: Triple;
}

const FOLD_FOOT: Triple = [-2, 0, 0.36], FOLD_EYE: Triple = [-0.42, 0, 0.18]; // from the knee
const PISTON = 0.55; // of a barrel's radius

// Cheeks are about their pivots, and lugs about their pins.
const OUTLINES = {
  pillarCheek: [[-0.19, -0.55], [-0.15, 0.07], [0, 0.16], [0.15, 0.07], [0.15, -0.55]],
  liftLug: [[-0.3, 0.16], [-0.05, -0.07], [0.07, -0.07], [0.35, 0.16]],
  foldLug: [[-0.3, -0.21], [-0.05, 0.07], [0.07, 0.07], [0.3, -0.21]],
  stripe: [[1.9, -0.06], [2.0, 0.1], [3.5, 0.06], [3.4, -0.04]],
  kneeCheek: [[-0.52, 0.14], [-0.45, 0.27], [0.7, 0.14], [0.7, -0.13], [-0.08, -0.14]],
} satisfies Record<string, Outline>;

function foldFoot({ boom }: Sizes): Triple {
  return [boom + FOLD_FOOT[0], 0, FOLD_FOOT[2]];
}

function about(outline: Outline, [x, , z]: Triple): Outline {
  return outline.map((point) => [x + point[0], z + point[1]]);
}

export function rams(sizes: Sizes): Ram[] {
  return [
    { barrel: ["pillar", sizes.liftFoot], piston: ["boom", sizes.liftEye], length: 0.85, radius: 0.08 },
    { barrel: ["boom", foldFoot(sizes)], piston: ["outer_boom", FOLD_EYE], length: 1.35, radius: 0.07 },
  ];
}

/** Its barrel, and a piston rod of unit length, both along z. */
export function ram({ length, radius }: Ram): [Bodywork, Bodywork] {
  return [
    rod({ from: [0, 0, 0], to: [0, 0, length], radius, paint: DARK }),
    rod({ from: [0, 0, 0], to: [0, 0, 1], radius: PISTON * radius, paint: STEEL }),
  ];
}

export function craneBase(): Bodywork {
  return {
    ring: rod({ from: [0, 0, -0.12], to: [0, 0, 0.08], radius: 0.45, paint: DARK, sides: 24 }),
    tiltPivot: pin({ at: [0, 0, -0.04], width: 1.05, radius: 0.08, paint: GREY }),
  };
}

export function pillar({ pivot, liftFoot: [x, , z] }: Sizes): Bodywork {
  const top = pivot - 0.2, bracket: Outline = [[0.15, z + 0.15], [x + 0.08, z + 0.06], [x + 0.08, z - 0.12]];
  const outline: Outline = [[-0.22, 0.18], [-0.16, top], [0.1, top], ...bracket, [0.2, Math.max(z - 0.4, 0.17)], [
    0.22,
    0.17,
  ]];
  const cheek = about(OUTLINES.pillarCheek, [0, 0, pivot]);
  return {
    foot: rod({ from: [0, 0, 0.08], to: [0, 0, 0.2], radius: 0.34, paint: GREY, sides: 24 }),
    column: profile({ outline, width: 0.26, paint: DARK }),
    boomPivot: pin({ at: [0, 0, pivot], width: 0.38, radius: 0.055 }),
    ramPin: pin({ at: [x, 0, z], width: 0.32, radius: 0.035 }),
    sides: both((side) => ({
      cheek: profile({ outline: cheek, width: 0.04, paint: DARK, y: 0.145 * side }),
      hose: hose({
        through: [[-0.25, 0.07 * side, 0.2], [-0.21, 0.07 * side, pivot - 0.5], [-0.3, 0.1 * side, pivot], [
          -0.1,
          0.135 * side,
          pivot + 0.14,
        ]],
      }),
    })),
  };
}

export function boom(sizes: Sizes): Bodywork {
  const { boom: knee, liftEye } = sizes;
  const beam: Outline = [[-0.15, -0.08], [-0.15, 0.1], [1.2, 0.22], [knee + 0.1, 0.11], [knee + 0.12, -0.09], [
    1.2,
    -0.17,
  ]];
  const lugs = [about(OUTLINES.liftLug, liftEye), about(OUTLINES.foldLug, foldFoot(sizes))];
  return {
    beam: profile({ outline: beam, width: 0.23, paint: PAINT, bevel: 0.025 }),
    lugs: lugs.map((outline) => profile({ outline, width: 0.2, paint: PAINT })),
    stripe: profile({ outline: OUTLINES.stripe, width: 0.24, paint: DARK, bevel: 0.002 }),
    knee: pin({ at: [knee, 0, 0], width: 0.38, radius: 0.055 }),
    ramPins: [liftEye, foldFoot(sizes)].map((at) => pin({ at, width: 0.26, radius: 0.035 })),
    sides: both((side) => boomSide(side, knee)),
  };
}

function boomSide(side: number, knee: number): Bodywork {
  const y = 0.135 * side, loopY = 1.3 * y;
  const along: Triple[] = [[-0.1, y, 0.1], [0.4, y, 0.19], [1.2, y, 0.21], [knee - 0.6, y, 0.14]];
  return {
    hose: hose({ through: [...along, [knee - 0.1, loopY, 0.3], [knee + 0.1, loopY, 0.05]] }),
    lamp: box({ size: [0.1, 0.1, 0.12], at: [3.0, 0.17 * side, -0.1], paint: BLACK, rounding: 0.02 }),
    lens: box({ size: [0.02, 0.08, 0.09], at: [3.05, 0.17 * side, -0.1], paint: LAMP }),
  };
}

export function outerBoom({ outerBoom: length }: Sizes): Bodywork {
  return {
    beam: box({ size: [length, 0.21, 0.27], at: [length / 2, 0, 0], paint: PAINT, rounding: 0.03 }),
    collar: box({ size: [0.16, 0.25, 0.31], at: [length - 0.05, 0, 0], paint: DARK, rounding: 0.02 }),
    telescopeRam: rod({ from: [0.6, 0, 0.2], to: [length - 0.2, 0, 0.2], radius: 0.045, paint: DARK }),
    ramPin: pin({ at: FOLD_EYE, width: 0.34, radius: 0.035 }),
    sides: both((side) => ({
      cheek: profile({ outline: OUTLINES.kneeCheek, width: 0.04, paint: DARK, y: 0.14 * side }),
      hose: hose({ through: [[0.1, 0.17 * side, 0.1], [0.8, 0.1 * side, 0.18], [length - 0.15, 0.1 * side, 0.17]] }),
    })),
  };
}

export function telescope(length: number): Bodywork {
  return {
    beam: box({ size: [length, 0.15, 0.19], at: [-length / 2, 0, 0], paint: DARK, rounding: 0.02 }),
    tip: pin({ at: [0, 0, 0], width: 0.2, radius: 0.11, paint: DARK }),
    pivot: pin({ at: [0, 0, 0], width: 0.3, radius: 0.04 }),
  };
}

export function swingLink(): Bodywork {
  return {
    block: box({ size: [0.13, 0.24, 0.28], at: [0, 0, -0.11], paint: GREY, rounding: 0.03 }),
    pivot: rod({ from: [-0.12, 0, -0.2], to: [0.12, 0, -0.2], radius: 0.04, paint: STEEL }),
  };
}

export function rotator(): Bodywork {
  return {
    motor: rod({ from: [0, 0, -0.3], to: [0, 0, -0.1], radius: 0.16, paint: DARK, sides: 18 }),
    ear: box({ size: [0.18, 0.13, 0.16], at: [0, 0, -0.04], paint: DARK, rounding: 0.03 }),
  };
}
