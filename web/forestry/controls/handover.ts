/** In an exercise, the automatic operator's help voids a pass. So it must be confirmed, and by another key. */

import type { Status } from "../types.ts";

const PATIENCE = 4000; // ms, for which the question stands

export class Handover {
  private askedAt = -Infinity;

  get isAsking(): boolean {
    return performance.now() - this.askedAt < PATIENCE;
  }

  /** Returns the question, if there is a pass to lose. */
  ask({ exercise, operator }: Status, key: string): string | null {
    if (!exercise || exercise.aided || exercise.passed !== null || operator) return null;
    this.askedAt = performance.now();
    return `If the automatic operator drives, a pass will not count.\nPress ${key} to hand over all the same.`;
  }

  drop(): void {
    this.askedAt = -Infinity;
  }
}
