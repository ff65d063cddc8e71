/** A forwarder's turning seat. It faces forward, or it faces the bunk and follows the grapple. */

import { turnTowards } from "../../core/angles.ts";
import type { Status } from "../types.ts";

const PACE = 3.5; // 1/s
const SETTING_OFF = 6; // s of driving forward, after which an automatic operator turns to face the way
const AT_WORK = ["slew", "lift", "reach", "grapple"];

export class Seat {
  facesBunk = false;
  /** rad to the left of straight ahead. */
  angle = 0;
  private driving = 0; // s
  private clock = 0;

  /** `bearing` is the grapple's. */
  update({ faces_bunk, levers, clock = 0 }: Status, bearing: number, seconds: number): void {
    this.driving = (levers.drive ?? 0) > 0 ? this.driving + Math.abs(clock - this.clock) : 0;
    this.clock = clock;
    const isAtWork = this.facesBunk || AT_WORK.some((name) => levers[name]);
    this.facesBunk = faces_bunk ?? (isAtWork && this.driving < SETTING_OFF);
    this.angle = turnTowards(this.angle, this.facesBunk ? bearing : 0, 1 - Math.exp(-PACE * seconds));
  }
}
