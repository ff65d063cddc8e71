/** The bodywork of the built-in harvester's crane. A boom lies along its x axis. */

import type { Triple } from "../../core/wire.ts";
import { BLACK, DARK, GREY, Kit, LAMP, PAINT, STEEL } from "./kit.ts";

/** A hydraulic cylinder between points of two links. */
export interface Ram {
  barrel: [link: string, at: Triple];
  piston: [link: string, at: Triple];
  length: number;
  radius: number;
}

export const RAMS: Ram[] = [
  { barrel: ["pillar", [0.3, 0, 0.3]], piston: ["boom", [1.15, 0, -0.24]], length: 0.85, radius: 0.08 },
  { barrel: ["boom", [2.3, 0, 0.36]], piston: ["outer_boom", [-0.42, 0, 0.18]], length: 1.35, radius: 0.07 },
  { barrel: ["tilt_frame", [-0.2, 0, -0.15]], piston: ["head", [-0.3, 0, -0.2]], length: 0.5, radius: 0.04 },
];

export function craneBase(): Kit {
  return new Kit().rod([0, 0, -0.12], [0, 0, 0.08], 0.45, DARK, 24).pin(0, -0.04, 1.05, 0.08, GREY);
}

export function pillar(): Kit {
  const kit = new Kit().rod([0, 0, 0.08], [0, 0, 0.2], 0.34, GREY, 24)
    .profile([[-0.22, 0.18], [-0.16, 0.95], [0.1, 0.95], [0.2, 0.45], [0.38, 0.36], [0.38, 0.18]], 0.26, DARK);
  return kit.pin(0, 1.15, 0.38, 0.055).both((side) =>
    kit.profile([[-0.19, 0.6], [-0.15, 1.22], [0, 1.31], [0.15, 1.22], [0.15, 0.6]], 0.04, DARK, 0.145 * side)
  );
}

export function boom(): Kit {
  const kit = new Kit()
    .profile(
      [[-0.15, -0.08], [-0.15, 0.1], [1.2, 0.22], [4.4, 0.11], [4.42, -0.09], [1.2, -0.17]],
      0.23,
      PAINT,
      0,
      0.025,
    )
    .profile([[0.85, -0.12], [1.1, -0.31], [1.22, -0.31], [1.5, -0.12]], 0.2, PAINT)
    .profile([[2.0, 0.15], [2.25, 0.43], [2.37, 0.43], [2.6, 0.15]], 0.2, PAINT)
    .profile([[1.9, -0.06], [2.0, 0.1], [3.5, 0.06], [3.4, -0.04]], 0.24, DARK, 0, 0.002)
    .pin(4.3, 0, 0.38, 0.055).pin(1.15, -0.24, 0.26, 0.035).pin(2.3, 0.36, 0.26, 0.035);
  return kit.both((side) => {
    const y = 0.135 * side;
    kit.hose([[-0.1, y, 0.1], [0.4, y, 0.19], [1.2, y, 0.21], [3.7, y, 0.14], [4.2, 1.3 * y, 0.3], [
      4.4,
      1.3 * y,
      0.05,
    ]])
      .box([0.1, 0.1, 0.12], [3.0, 0.17 * side, -0.1], BLACK, 0.02).box(
        [0.02, 0.08, 0.09],
        [3.05, 0.17 * side, -0.1],
        LAMP,
      );
  });
}

export function outerBoom(): Kit {
  const kit = new Kit().box([3.1, 0.21, 0.27], [1.55, 0, 0], PAINT, 0.03).box(
    [0.16, 0.25, 0.31],
    [3.05, 0, 0],
    DARK,
    0.02,
  )
    .rod([0.6, 0, 0.2], [2.9, 0, 0.2], 0.045, DARK).pin(-0.42, 0.18, 0.34, 0.035);
  return kit.both((side) =>
    kit.profile([[-0.52, 0.14], [-0.45, 0.27], [0.7, 0.14], [0.7, -0.13], [-0.08, -0.14]], 0.04, DARK, 0.14 * side)
      .hose([[0.1, 0.17 * side, 0.1], [0.8, 0.1 * side, 0.18], [2.95, 0.1 * side, 0.17]])
  );
}

export function telescope(): Kit {
  return new Kit().box([2.9, 0.15, 0.19], [-1.45, 0, 0], DARK, 0.02).pin(0, 0, 0.2, 0.11, DARK).pin(0, 0, 0.3, 0.04);
}

export function swingLink(): Kit {
  return new Kit().box([0.13, 0.24, 0.28], [0, 0, -0.11], GREY, 0.03).rod(
    [-0.12, 0, -0.2],
    [0.12, 0, -0.2],
    0.04,
    STEEL,
  );
}

export function rotator(): Kit {
  return new Kit().rod([0, 0, -0.3], [0, 0, -0.1], 0.16, DARK, 18).box([0.18, 0.13, 0.16], [0, 0, -0.04], DARK, 0.03);
}
