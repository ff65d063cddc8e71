/** What the server says about a cell that is being edited. A placing is x, y, z, roll, pitch and yaw, in SI units. */

import type { WorldScene, WorldStatus } from "../scene/types.ts";

export interface EditScene extends WorldScene {
  /** The robots, and then the bodies. */
  items: { name: string; things: number[] }[];
}

export interface EditStatus extends WorldStatus {
  placings: number[][];
  tools: number[][];
  frames: Record<string, number[]>;
  poses: string[];
  changed: boolean;
  /** Whether there is anything to undo, and to redo. */
  undo: boolean;
  redo: boolean;
}
