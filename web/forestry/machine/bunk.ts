/** The bodywork of the built-in forwarder's rear frame. Its bolsters and stakes stand where its parts do. */

import type { Part, Triple } from "../../core/wire.ts";
import type { Bunk } from "../types.ts";
import { BLACK, DARK, GREY, PAINT, RED, STEEL } from "./kit.ts";
import { type Bodywork, both, box, moved, type Outline, pin, profile, repeated, rod } from "./kit.ts";

const PILLAR_X = -0.5, AXLE: Triple = [-3.8, 0, 0.7];
const BEAM = { z: 0.95, width: 0.62, height: 0.42 };
const TEETH = 17;
const GRILLE = { uprights: 11, rails: 3, radius: 0.014, frame: 0.045, behind: 0.05, corner: 0.3 };
const UPRIGHT = 0.9; // cosine

export function bunkFrame(bunk: Bunk, parts: Part[]): Bodywork {
  const stakes = parts.filter((part) =>
    part.shape === "capsule" && part.rotation![2][2] > UPRIGHT && part.position![1] > 0
  );
  const end = Math.min(...stakes.map(({ position }) => position![0])) - 0.2, { floor } = bunk;
  return {
    beam: box({
      size: [-0.3 - end, BEAM.width, BEAM.height],
      at: [end / 2 - 0.15, 0, BEAM.z],
      paint: DARK,
      rounding: 0.04,
    }),
    axle: pin({ at: AXLE, width: 1.5, radius: 0.2, paint: DARK }),
    craneSeat: box({ size: [0.8, 0.95, 0.4], at: [PILLAR_X - 0.1, 0, floor - 0.22], paint: PAINT, rounding: 0.05 }),
    slewRing: rod({
      from: [PILLAR_X, 0, floor - 0.1],
      to: [PILLAR_X, 0, floor + 0.08],
      radius: 0.4,
      paint: DARK,
      sides: 24,
    }),
    slewRams: both((side) =>
      pin({ at: [PILLAR_X + 0.22 * side, 0, floor - 0.16], width: 1.5, radius: 0.08, paint: GREY })
    ),
    sill: sill(bunk),
    bolsters: stakes.map((stake) => bolster(stake, floor)),
    bumper: box({ size: [0.1, 1.5, 0.16], at: [end, 0, BEAM.z + 0.08], paint: DARK, rounding: 0.02 }),
    tailLights: both((side) =>
      box({ size: [0.04, 0.24, 0.09], at: [end - 0.05, 0.58 * side, BEAM.z + 0.08], paint: RED })
    ),
  };
}

/** With its two stakes, of which this is the left. */
function bolster({ position, sizes }: Part, floor: number): Bodywork {
  const [x, y, z] = position!, { radius, length } = sizes!, top = z + length / 2 + radius;
  const half: Outline = [[y + 0.08, 0.12], [y + 0.08, -0.12], [y - 0.2, -0.17], [0.55, -0.2], [0.3, -0.38]];
  const upper: Outline = [[y - 0.2, -0.015], [y - 0.07, 0.12]], right = [...upper, ...half];
  const outline: Outline = [...right, ...right.map(([y, z]): [number, number] => [-y, z]).reverse()];
  const tooth = (k: number) =>
    box({ size: [0.04, 0.06, 0.04], at: [x, (y - 0.3) * (2 * k / (TEETH - 1) - 1), floor - 0.012], paint: STEEL });
  return {
    beam: moved(profile({ outline, width: 0.16, paint: PAINT }), [x, 0, floor], Math.PI / 2),
    teeth: repeated(TEETH, tooth),
    stakes: both((side) => ({
      socket: rod({
        from: [x, y * side, floor - 0.1],
        to: [x, y * side, floor + 0.4],
        radius: radius + 0.018,
        paint: PAINT,
      }),
      stake: rod({ from: [x, y * side, floor], to: [x, y * side, top - 0.18], radius, paint: DARK }),
      tip: rod({ from: [x, y * side, top - 0.18], to: [x, y * side, top], radius: 0.85 * radius, paint: STEEL }),
    })),
  };
}

/** What the headboard stands on. */
function sill({ headboard, floor, width }: Bunk): Bodywork {
  const x = headboard + GRILLE.behind;
  return {
    beam: box({ size: [0.12, width, 0.2], at: [x, 0, floor - 0.04], paint: PAINT, rounding: 0.02 }),
    feet: both((side) => box({ size: [0.3, 0.12, 0.36], at: [x, 0.25 * side, floor - 0.25], paint: DARK })),
  };
}

export function grille({ headboard, floor, width, height }: Bunk): Bodywork {
  const { uprights, rails, radius, frame, behind, corner } = GRILLE, x = headboard + behind;
  const y = width / 2 - frame, top = floor + height - frame, shoulder = floor + height - corner;
  const bar = { radius, paint: BLACK, sides: 6 }, tube = { radius: frame, paint: PAINT };
  return {
    top: pin({ at: [x, 0, top], width: 2 * (y - corner), ...tube }),
    posts: both((side) => rod({ from: [x, y * side, floor], to: [x, y * side, shoulder], ...tube })),
    corners: both((side) => rod({ from: [x, y * side, shoulder], to: [x, (y - corner) * side, top], ...tube })),
    uprights: repeated(uprights, (k) => {
      const at = (y - corner) * (2 * k / (uprights - 1) - 1);
      return rod({ from: [x, at, floor], to: [x, at, top], ...bar });
    }),
    rails: repeated(
      rails,
      (k) => pin({ at: [x, 0, floor + (shoulder - floor) * (k + 1) / rails], width: 2 * y, ...bar }),
    ),
  };
}
