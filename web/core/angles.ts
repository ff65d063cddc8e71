/** Angles, in rad. */

import { MathUtils } from "three";

/** A share of the shorter way round. */
export function turnTowards(angle: number, target: number, share: number): number {
  return angle + share * (MathUtils.euclideanModulo(target - angle + Math.PI, 2 * Math.PI) - Math.PI);
}
