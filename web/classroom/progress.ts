/** A machine's clock and what it has done, in one line. */

import { clock } from "../core/dom.ts";
import type { Status } from "../forestry/types.ts";

export function progressOf({ clock: seconds, production: { trees, logs, volume }, exercise, bunk }: Status): string {
  const counts = {
    "Gates": exercise?.gates,
    "Targets": exercise?.targets,
    "Trees": trees,
    "In the bunk": bunk?.reduce((sum, [, count]) => sum + count, 0),
    [bunk ? "At the landing" : "Logs"]: logs,
  };
  const done = Object.entries(counts).filter(([, count]) => count).map(([what, count]) => `${what}:\u00a0${count}`);
  return [clock(seconds ?? 0), ...done, ...volume ? [`${volume.toFixed(2)}\u00a0m³`] : []].join(" · ");
}
