/** How a built-in machine looks, and the bodywork that they all share. */

import type { Part, Triple } from "../../core/wire.ts";
import * as carrier from "./carrier.ts";
import * as crane from "./crane.ts";
import type { Bodywork } from "./kit.ts";

/** `side` is 1 on the left and −1 on the right, and `parts` are the link's own. */
export type Build = (side: number, parts: Part[]) => Bodywork;

export interface Model {
  /** By the links' names. */
  bodywork: [RegExp, Build][];
  /** By link: posts and grilles, which the driver sees past. */
  bars: Record<string, () => Bodywork>;
  rams: crane.Ram[];
  /** Puts a piece of the cab in its place on the front frame. */
  inCab(piece: Bodywork): Bodywork;
  eye: Triple;
  seatTurns: boolean;
}

export const SHARED: Model["bodywork"] = [
  [/^oscillation$/, carrier.middleJoint],
  [/_bogie$/, carrier.bogie],
  [/_wheel_/, carrier.wheel],
  [/^swing_link$/, crane.swingLink],
  [/^rotator_housing$/, crane.rotator],
];
