/** A gamepad's motors: a buzz for the saw and the feed, and jolts for the knives and for impacts. */

import { headOf, type HeadStatus, type Status } from "../types.ts";

const LASTS = 120, RENEW = 50; // ms. Each effect ends by itself, so nothing shakes on after the page has stopped.
const FADING = 150; // ms
const FAINTEST = 0.03, IDLING = 0.35, CUTTING = 0.8; // of a motor's strength
const FEEDING = 0.06; // likewise, for each m/s

function buzzOf({ through, sawing, feed_speed }: HeadStatus): number {
  if (through > 0) return CUTTING;
  return sawing ? IDLING : Math.min(FEEDING * Math.abs(feed_speed), 1);
}

export class Rumble {
  private strength = 0;
  private joltedAt = 0;
  private renewedAt = 0;
  private isOn = false;

  /** `strength` runs from 0 to 1. */
  jolt(strength: number): void {
    [this.strength, this.joltedAt] = [Math.max(strength, this.shaking()), performance.now()];
  }

  /** Null while someone else drives, or the run stands still. */
  update(status: Status | null): void {
    const head = status && headOf(status), strong = head ? this.shaking() : 0;
    const weak = head ? buzzOf(head) : 0;
    const isOn = Math.max(strong, weak) > FAINTEST;
    if (isOn === this.isOn && !(isOn && performance.now() - this.renewedAt > RENEW)) return;
    [this.isOn, this.renewedAt] = [isOn, performance.now()];
    for (const pad of navigator.getGamepads?.() ?? []) {
      const motors = pad?.vibrationActuator, effect = { duration: LASTS, strongMagnitude: strong, weakMagnitude: weak };
      (isOn ? motors?.playEffect("dual-rumble", effect) : motors?.reset())?.catch(() => {}); // Not every pad can.
    }
  }

  private shaking(): number {
    return this.strength * Math.exp((this.joltedAt - performance.now()) / FADING);
  }
}
