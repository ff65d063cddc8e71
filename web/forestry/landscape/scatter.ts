/** Small things scattered on a jittered grid round the camera's focus. Ruts crush them. */

import { Vector3 } from "three";
import type { InstanceSet } from "../../core/instances.ts";
import { type Random, seeded } from "./random.ts";
import type { Ruts } from "./ruts.ts";

const CRUSHED = 0.005; // m of rut
const RUT_CHANGES = 12; // to tiles of ruts, after which they are scattered again

interface Grid {
  /** m: the radius that is covered, a cell's side, and how far the focus moves before they are scattered again. */
  range: number;
  spacing: number;
  renewal: number;
  /** The share of the range, at its edge, over which they shrink away. */
  shrinking: number;
  /** Primes, for each column and each row. What is in a cell depends only on where the cell is. */
  seeds: readonly [number, number];
}

export class Scatter {
  private readonly middle = new Vector3(Infinity, 0, 0);
  private rutChanges = 0;

  /** `place` may add something at a cell's point. `scale` falls from 1 to 0 at the edge. */
  constructor(
    private readonly grid: Grid,
    private readonly ruts: Ruts,
    private readonly sets: InstanceSet<number>[],
    private readonly place: (x: number, y: number, scale: number, random: Random) => void,
  ) {
    for (const { mesh } of sets) mesh.castShadow = false;
  }

  follow(focus: Vector3): void {
    const { range, spacing, renewal } = this.grid, { changes } = this.ruts;
    if (focus.distanceTo(this.middle) < renewal && Math.abs(changes - this.rutChanges) < RUT_CHANGES) return;
    this.rutChanges = changes;
    this.middle.copy(focus);
    for (const set of this.sets) set.clear();
    const cells = Math.ceil(range / spacing), [column, row] = [focus.x, focus.y].map((at) => Math.round(at / spacing));
    for (let i = -cells; i <= cells; i++) {
      for (let j = -cells; j <= cells; j++) this.fill(column + i, row + j, Math.hypot(i, j) / cells);
    }
  }

  private fill(column: number, row: number, outward: number): void {
    const { spacing, shrinking, seeds } = this.grid, random = seeded(column * seeds[0] + row * seeds[1]);
    const x = (column + random()) * spacing, y = (row + random()) * spacing;
    if (outward > 1 || this.ruts.depthAt(x, y) > CRUSHED) return;
    this.place(x, y, Math.min((1 - outward) / shrinking, 1), random);
  }
}
