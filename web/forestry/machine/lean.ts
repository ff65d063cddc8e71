/** A harvester's crane stands straight before its cab, so the driver leans out to the side on which it works. */

import { MathUtils } from "three";

const FURTHEST = 0.42; // m
const ACROSS = 0.06; // rad that the crane must be over to the other side, before they change over
const UPRIGHT = 0.6; // rad of slew, from which the work is in plain sight
const PACE = 2; // 1/s

export class Lean {
  /** m to the left. */
  aside = FURTHEST;
  private side = 1;

  /** `slew` is the crane's, in rad to the left. */
  update(slew: number, seconds: number): void {
    if (slew * this.side < -ACROSS) this.side = -this.side;
    this.aside = MathUtils.damp(
      this.aside,
      this.side * Math.max(FURTHEST * (1 - Math.abs(slew) / UPRIGHT), 0),
      PACE,
      seconds,
    );
  }
}
