/** Where each axis of a device rests and where it ends. A worn or cheap stick does neither at 0 and ±1. */

import { recall, remember } from "../../core/settings.ts";
import { rounded } from "../../core/units.ts";

type Travel = [low: number, rest: number, high: number];

export const USUAL_DEAD_ZONE = 0.12, MOST_DEAD_ZONE = 0.4;
const WHOLE: Travel = [-1, 0, 1];
const LEAST_TRAVEL = 0.25; // to one side, below which an axis was not moved that way
const DECIMALS = 2, NAME_LENGTH = 60;

/** Two sticks of one make differ only by their place among the devices. */
const nameOf = ({ id }: Gamepad, place: number) => `${place} ${id}`.slice(0, NAME_LENGTH);

export class Calibration {
  deadZone = Math.min(Math.max(recall("deadZone", USUAL_DEAD_ZONE), 0), MOST_DEAD_ZONE);
  private travels = recall<Record<string, (Travel | null)[]>>("travels", {});
  private measured: Record<string, Travel[]> | null = null;

  get isMeasuring(): boolean {
    return this.measured !== null;
  }

  /** From −1 to 1. */
  position(pad: Gamepad, place: number, axis: number): number {
    const [low, rest, high] = this.travels[nameOf(pad, place)]?.[axis] ?? WHOLE, off = (pad.axes[axis] ?? 0) - rest;
    const travel = off < 0 ? rest - low : high - rest;
    return travel < LEAST_TRAVEL ? 0 : Math.min(Math.max(off / travel, -1), 1);
  }

  /** Every axis must be at rest. */
  begin(pads: Gamepad[]): void {
    const resting = (pad: Gamepad) => pad.axes.map((at): Travel => Array(3).fill(rounded(at, DECIMALS)) as Travel);
    this.measured = Object.fromEntries(pads.map((pad, place) => [nameOf(pad, place), resting(pad)]));
  }

  measure(pads: Gamepad[]): void {
    pads.forEach((pad, place) =>
      this.measured?.[nameOf(pad, place)]?.forEach((travel, axis) => {
        const at = rounded(pad.axes[axis], DECIMALS);
        [travel[0], travel[2]] = [Math.min(travel[0], at), Math.max(travel[2], at)];
      })
    );
  }

  /** Returns how many axes were moved. The others stay as they were. */
  finish(): number {
    const wasMoved = ([low, rest, high]: Travel) => Math.max(rest - low, high - rest) >= LEAST_TRAVEL;
    const devices = Object.entries(this.measured ?? {});
    const kept = devices.map(([name, axes]) => [
      name,
      axes.map((travel, axis) => wasMoved(travel) ? travel : this.travels[name]?.[axis] ?? null),
    ]);
    remember("travels", this.travels = Object.fromEntries(kept));
    this.cancel();
    return devices.flatMap(([, axes]) => axes).filter(wasMoved).length;
  }

  cancel(): void {
    this.measured = null;
  }

  setDeadZone(share: number): void {
    remember("deadZone", this.deadZone = share);
  }

  reset(): void {
    remember("travels", this.travels = {});
    this.setDeadZone(USUAL_DEAD_ZONE);
    this.cancel();
  }
}
