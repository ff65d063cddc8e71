/** The bodywork of the harvester's frames, and of both machines' bogies and wheels. x is forward, y left and z up. */

import * as THREE from "three";
import { turned } from "../../core/shapes.ts";
import { cab } from "./cabin.ts";
import { BLACK, DARK, GREY, LAMP, PAINT, RED, RUBBER, TREAD } from "./kit.ts";
import { type Bodywork, both, box, hose, type Outline, painted, pin, profile, repeated, rod } from "./kit.ts";

const OUTLINES = {
  hood: [[-0.8, 1.42], [-0.8, 2.4], [-1.0, 2.55], [-2.5, 2.5], [-3.4, 2.2], [-3.62, 1.8], [-3.55, 1.42]],
  hatch: [[-1.05, 2.5], [-1.05, 2.58], [-2.48, 2.53], [-3.3, 2.26], [-3.2, 2.15]],
  vent: [[-1.75, 1.68], [-1.95, 2.3], [-2.5, 2.28], [-3.2, 2.04], [-3.3, 1.68]],
  rearChassis: [[-0.45, 0.85], [-0.45, 1.45], [-3.7, 1.45], [-3.7, 1.1], [-3.1, 0.68], [-0.9, 0.68]],
  frontChassis: [[0.1, -0.15], [0.1, 0.3], [3.0, 0.3], [3.3, 0.1], [3.25, -0.1], [2.8, -0.33], [0.6, -0.33]],
  nose: [[2.9, 0.28], [2.9, 0.42], [3.1, 0.4], [3.36, 0.14], [3.3, 0]],
  bogie: [[-0.95, -0.2], [-0.95, 0.12], [0, 0.26], [0.95, 0.12], [0.95, -0.2], [0, -0.17]],
  // Half of each, as a radius and a y:
  tyre: [[0.34, 0.28], [0.42, 0.34], [0.54, 0.35], [0.61, 0.3], [0.635, 0.15]],
  dish: [[0, 0.27], [0.12, 0.27], [0.14, 0.17], [0.28, 0.15], [0.32, 0.29], [0.355, 0.3]],
} satisfies Record<string, Outline>;

const SLATS = 4;
const WHEEL_SIDES = 28;
/** `slant` and `droop` are in rad, and each side's are moved round by `stagger` of their spacing. */
const LUGS = { count: 18, size: [0.075, 0.37, 0.09], y: 0.17, radius: 0.622, slant: 0.5, droop: 0.12, stagger: 0.25 };
const BOLTS = { count: 8, circle: 0.21, from: 0.15, to: 0.19, radius: 0.02, sides: 6 };

export function rearFrame(): Bodywork {
  return {
    hood: profile({ outline: OUTLINES.hood, width: 1.56, paint: PAINT, bevel: 0.09 }),
    chassis: profile({ outline: OUTLINES.rearChassis, width: 1.05, paint: DARK }),
    deck: box({ size: [2.9, 1.66, 0.12], at: [-2.2, 0, 1.43], paint: DARK, rounding: 0.03 }),
    bumper: box({ size: [0.25, 1.7, 0.3], at: [-3.68, 0, 1.28], paint: DARK, rounding: 0.06 }),
    hatch: profile({ outline: OUTLINES.hatch, width: 0.9, paint: DARK }),
    axle: pin({ at: [-2.15, 0, 0.7], width: 1.5, radius: 0.2, paint: DARK }),
    silencer: rod({ from: [-1.15, -0.58, 2.4], to: [-1.15, -0.58, 2.95], radius: 0.1, paint: GREY }),
    exhaust: hose({ through: [[-1.15, -0.58, 2.9], [-1.15, -0.58, 3.12], [-1.32, -0.58, 3.25]], radius: 0.055 }),
    intake: rod({ from: [-1.2, 0.55, 2.5], to: [-1.2, 0.55, 2.72], radius: 0.06, paint: BLACK }),
    airFilter: rod({ from: [-1.2, 0.55, 2.7], to: [-1.2, 0.55, 2.84], radius: 0.13, paint: BLACK }),
    grille: repeated(
      SLATS,
      (k) => box({ size: [0.1, 1, 0.04], at: [-3.56 - 0.012 * k, 0, 1.54 + 0.075 * k], paint: BLACK }),
    ),
    sides: both(hoodSide),
  };
}

function hoodSide(side: number): Bodywork {
  const slat = (k: number) => box({ size: [1.2, 0.03, 0.03], at: [-2.52, 0.795 * side, 1.76 + 0.09 * k], paint: GREY });
  const y = 0.7 * side;
  return {
    vent: profile({ outline: OUTLINES.vent, width: 0.04, paint: BLACK, y: 0.772 * side }),
    slats: repeated(SLATS, slat),
    seam: box({ size: [0.015, 0.02, 0.92], at: [-1.6, 0.778 * side, 1.96], paint: DARK }),
    handle: box({ size: [0.14, 0.04, 0.04], at: [-1.42, 0.79 * side, 1.8], paint: BLACK }),
    tailLight: box({ size: [0.06, 0.2, 0.1], at: [-3.8, 0.65 * side, 1.3], paint: RED, rounding: 0.02 }),
    rail: hose({ through: [[-0.95, y, 2.5], [-1.0, y, 2.68], [-1.9, y, 2.66], [-2.0, y, 2.48]], radius: 0.018 }),
  };
}

export function middleJoint(): Bodywork {
  return {
    bearing: rod({ from: [-0.55, 0, 0], to: [0.1, 0, 0], radius: 0.26, paint: GREY }),
    kingpin: rod({ from: [0, 0, -0.33], to: [0, 0, 0.4], radius: 0.15, paint: DARK }),
  };
}

export function frontFrame(): Bodywork {
  return {
    chassis: profile({ outline: OUTLINES.frontChassis, width: 1.05, paint: DARK }),
    axle: pin({ at: [2.15, 0, -0.3], width: 1.5, radius: 0.2, paint: DARK }),
    turntable: rod({ from: [1.15, 0, 0.3], to: [1.15, 0, 0.55], radius: 0.5, paint: BLACK, sides: 20 }),
    nose: profile({ outline: OUTLINES.nose, width: 1.12, paint: PAINT, bevel: 0.03 }),
    cab: cab(),
    headlights: both((side) => box({ size: [0.04, 0.2, 0.1], at: [3.26, 0.38 * side, 0.25], paint: LAMP })),
    steps: steps(),
  };
}

export function steps(): Bodywork {
  return both((side) => ({
    upperStep: box({ size: [0.5, 0.35, 0.04], at: [0.42, 0.85 * side, 0.42], paint: GREY }),
    lowerStep: box({ size: [0.36, 0.3, 0.04], at: [0.35, 0.9 * side, 0.02], paint: GREY }),
    stepHanger: rod({ from: [0.2, side, 0], to: [0.2, side, 0.42], radius: 0.015, paint: BLACK, sides: 6 }),
  }));
}

export function bogie(side: number): Bodywork {
  return {
    beam: profile({ outline: OUTLINES.bogie, width: 0.22, paint: DARK, y: -0.5 * side, bevel: 0.04 }),
    pivot: pin({ at: [0, -0.45 * side, 0], width: 0.34, radius: 0.13, paint: GREY }),
  };
}

export function wheel(): Bodywork {
  const whole = (half: Outline) =>
    turned([...half.map(([r, y]): [number, number] => [r, -y]), ...half.toReversed()], WHEEL_SIDES).rotateX(
      Math.PI / 2,
    );
  return {
    tyre: painted(whole(OUTLINES.tyre), RUBBER),
    dish: painted(whole(OUTLINES.dish), PAINT),
    faces: both((side) => ({
      lugs: repeated(LUGS.count, (k) => lug(k, side)),
      bolts: repeated(BOLTS.count, (k) => bolt(k, side)),
      cap: pin({ at: [0, 0.275 * side, 0], width: 0.02, radius: 0.1, paint: DARK }),
    })),
  };
}

function lug(k: number, side: number): Bodywork {
  const bar = new THREE.BoxGeometry(...LUGS.size).rotateZ(LUGS.slant * side).rotateX(-LUGS.droop * side);
  const angle = 2 * Math.PI * (k + LUGS.stagger * side) / LUGS.count;
  return painted(bar.translate(0, LUGS.y * side, LUGS.radius).rotateY(angle), TREAD);
}

function bolt(k: number, side: number): Bodywork {
  const { count, circle, from, to, radius, sides } = BOLTS, angle = 2 * Math.PI * k / count;
  const x = circle * Math.cos(angle), z = circle * Math.sin(angle);
  return rod({ from: [x, from * side, z], to: [x, to * side, z], radius, paint: DARK, sides });
}
