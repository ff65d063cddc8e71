/** The bodywork of the built-in forwarder's grapple. Logs lie along x, and the tongs hang towards −z. */

import * as THREE from "three";
import type { Part } from "../../core/wire.ts";
import { BLACK, DARK, GREY, PAINT, STEEL } from "./kit.ts";
import { type Bodywork, both, box, hose, moved, type Outline, profile, rod } from "./kit.ts";

const CHEEK: Outline = [[-0.28, -0.05], [-0.27, 0.06], [-0.12, 0.26], [0.12, 0.26], [0.27, 0.06], [0.28, -0.05], [
  0.2,
  -0.11,
], [-0.2, -0.11]];
const PIVOT_Y = 0.2;
/** A rib is a plate, whose depth falls from its root to its point. */
const RIB = { steps: 16, thickness: 0.05, root: 0.12, point: 0.025 };
const TIES = [0.22, 0.4]; // of the way along the ribs

/** An outline of (y, z) points, `width` thick about `x`. */
function section(outline: Outline, width: number, x: number, paint: number): Bodywork {
  return moved(profile({ outline, width, paint, bevel: 0.008 }), [x, 0, 0], Math.PI / 2);
}

export function grappleFrame(): Bodywork {
  return {
    shaft: rod({ from: [0, 0, 0.24], to: [0, 0, 0.42], radius: 0.075, paint: STEEL }),
    flange: rod({ from: [0, 0, 0.25], to: [0, 0, 0.3], radius: 0.14, paint: GREY, sides: 18 }),
    crown: box({ size: [0.24, 0.24, 0.06], at: [0, 0, 0.23], paint: PAINT, rounding: 0.015 }),
    cylinder: rod({ from: [0, -0.2, 0.07], to: [0, 0.2, 0.07], radius: 0.06, paint: BLACK }),
    sides: both((side) => ({
      cheek: section(CHEEK, 0.04, 0.1 * side, PAINT),
      pivot: rod({ from: [-0.29, PIVOT_Y * side, 0], to: [0.29, PIVOT_Y * side, 0], radius: 0.03, paint: STEEL }),
      hose: hose({
        through: [[0.04 * side, 0.08, 0.36], [0.05 * side, 0.22, 0.32], [0.04 * side, 0.19, 0.12]],
        radius: 0.015,
      }),
    })),
  };
}

/** Its ribs follow its parts, which are a chain of capsules for each. */
export function tong(_side: number, parts: Part[]): Bodywork {
  const x = Math.max(...parts.map(({ position }) => position![0]));
  const curve = new THREE.SplineCurve(jointsOf(parts.filter(({ position }) => position![0] === x)));
  const edge = (way: number): Outline =>
    Array.from({ length: RIB.steps + 1 }, (_, k) => {
      const share = k / RIB.steps, at = curve.getPoint(share), along = curve.getTangent(share);
      const half = way * THREE.MathUtils.lerp(RIB.root, RIB.point, share ** 2) / 2;
      return [at.x - half * along.y, at.y + half * along.x];
    });
  const tie = ({ x: y, y: z }: THREE.Vector2, radius: number) =>
    rod({ from: [-x, y, z], to: [x, y, z], radius, paint: DARK });
  return {
    ribs: both((side) => section([...edge(1), ...edge(-1).reverse()], RIB.thickness, x * side, PAINT)),
    bosses: both((side) =>
      rod({ from: [(x - 0.035) * side, 0, 0], to: [(x + 0.035) * side, 0, 0], radius: 0.07, paint: DARK })
    ),
    ties: TIES.map((share) => tie(curve.getPoint(share), 0.032)),
  };
}

/** As (y, z), from the pivot: each capsule reaches as far beyond its middle as the last one ended before it. */
function jointsOf(capsules: Part[]): THREE.Vector2[] {
  const joints = [new THREE.Vector2()];
  for (const { position } of capsules) {
    joints.push(new THREE.Vector2(position![1], position![2]).multiplyScalar(2).sub(joints.at(-1)!));
  }
  return joints;
}
