/** The bodywork of the built-in harvester's crane. A boom lies along its x axis. */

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

const LIFT_EYE: Triple = [1.15, 0, -0.24], FOLD_FOOT: Triple = [2.3, 0, 0.36], FOLD_EYE: Triple = [-0.42, 0, 0.18];
export const RAMS: Ram[] = [
  { barrel: ["pillar", [0.3, 0, 0.3]], piston: ["boom", LIFT_EYE], length: 0.85, radius: 0.08 },
  { barrel: ["boom", FOLD_FOOT], piston: ["outer_boom", FOLD_EYE], length: 1.35, radius: 0.07 },
  { barrel: ["tilt_frame", [-0.2, 0, -0.15]], piston: ["head", [-0.3, 0, -0.2]], length: 0.5, radius: 0.04 },
];
const PISTON = 0.55; // of a barrel's radius

const OUTLINES = {
  pillar: [[-0.22, 0.18], [-0.16, 0.95], [0.1, 0.95], [0.2, 0.45], [0.38, 0.36], [0.38, 0.18]],
  pillarCheek: [[-0.19, 0.6], [-0.15, 1.22], [0, 1.31], [0.15, 1.22], [0.15, 0.6]],
  boom: [[-0.15, -0.08], [-0.15, 0.1], [1.2, 0.22], [4.4, 0.11], [4.42, -0.09], [1.2, -0.17]],
  liftLug: [[0.85, -0.12], [1.1, -0.31], [1.22, -0.31], [1.5, -0.12]],
  foldLug: [[2.0, 0.15], [2.25, 0.43], [2.37, 0.43], [2.6, 0.15]],
  stripe: [[1.9, -0.06], [2.0, 0.1], [3.5, 0.06], [3.4, -0.04]],
  kneeCheek: [[-0.52, 0.14], [-0.45, 0.27], [0.7, 0.14], [0.7, -0.13], [-0.08, -0.14]],
} satisfies Record<string, Outline>;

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

export function pillar(): Bodywork {
  return {
    foot: rod({ from: [0, 0, 0.08], to: [0, 0, 0.2], radius: 0.34, paint: GREY, sides: 24 }),
    column: profile({ outline: OUTLINES.pillar, width: 0.26, paint: DARK }),
    boomPivot: pin({ at: [0, 0, 1.15], width: 0.38, radius: 0.055 }),
    cheeks: both((side) => profile({ outline: OUTLINES.pillarCheek, width: 0.04, paint: DARK, y: 0.145 * side })),
  };
}

export function boom(): Bodywork {
  return {
    beam: profile({ outline: OUTLINES.boom, width: 0.23, paint: PAINT, bevel: 0.025 }),
    lugs: [OUTLINES.liftLug, OUTLINES.foldLug].map((outline) => profile({ outline, width: 0.2, paint: PAINT })),
    stripe: profile({ outline: OUTLINES.stripe, width: 0.24, paint: DARK, bevel: 0.002 }),
    knee: pin({ at: [4.3, 0, 0], width: 0.38, radius: 0.055 }),
    ramPins: [LIFT_EYE, FOLD_FOOT].map((at) => pin({ at, width: 0.26, radius: 0.035 })),
    sides: both(boomSide),
  };
}

function boomSide(side: number): Bodywork {
  const y = 0.135 * side, loopY = 1.3 * y;
  const along: Triple[] = [[-0.1, y, 0.1], [0.4, y, 0.19], [1.2, y, 0.21], [3.7, y, 0.14]];
  return {
    hose: hose({ through: [...along, [4.2, loopY, 0.3], [4.4, loopY, 0.05]] }),
    lamp: box({ size: [0.1, 0.1, 0.12], at: [3.0, 0.17 * side, -0.1], paint: BLACK, rounding: 0.02 }),
    lens: box({ size: [0.02, 0.08, 0.09], at: [3.05, 0.17 * side, -0.1], paint: LAMP }),
  };
}

export function outerBoom(): Bodywork {
  return {
    beam: box({ size: [3.1, 0.21, 0.27], at: [1.55, 0, 0], paint: PAINT, rounding: 0.03 }),
    collar: box({ size: [0.16, 0.25, 0.31], at: [3.05, 0, 0], paint: DARK, rounding: 0.02 }),
    telescopeRam: rod({ from: [0.6, 0, 0.2], to: [2.9, 0, 0.2], radius: 0.045, paint: DARK }),
    ramPin: pin({ at: FOLD_EYE, width: 0.34, radius: 0.035 }),
    sides: both((side) => ({
      cheek: profile({ outline: OUTLINES.kneeCheek, width: 0.04, paint: DARK, y: 0.14 * side }),
      hose: hose({ through: [[0.1, 0.17 * side, 0.1], [0.8, 0.1 * side, 0.18], [2.95, 0.1 * side, 0.17]] }),
    })),
  };
}

export function telescope(): Bodywork {
  return {
    beam: box({ size: [2.9, 0.15, 0.19], at: [-1.45, 0, 0], paint: DARK, rounding: 0.02 }),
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
