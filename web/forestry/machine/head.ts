/** The bodywork of the built-in harvester's head. Upright, it opens towards +x and a stem runs along z. */

import * as THREE from "three";
import { BLACK, DARK, GREY, Kit, type Outline, PAINT, RED, STEEL } from "./kit.ts";

function mirrored(outline: Outline, side: number): Outline {
  return outline.map(([x, y]) => [x, y * side]);
}

export function tiltFrame(): Kit {
  const kit = new Kit().box([0.24, 0.74, 0.16], [-0.03, 0, -0.09], DARK, 0.05).pin(0, -1.1, 0.8, 0.06);
  const arm: Outline = [[0.09, -0.05], [-0.14, -0.05], [-0.34, -0.55], [-0.1, -1.2], [0.1, -1.17], [-0.13, -0.55]];
  return kit.both((side) =>
    kit.profile(arm, 0.06, DARK, 0.34 * side)
      .hose(
        [[0, 0.1 * side, 0.2], [-0.35, 0.14 * side, 0.1], [-0.52, 0.16 * side, -0.45], [-0.15, 0.16 * side, -1.05]],
        0.028,
      )
  );
}

export function headFrame(): Kit {
  const cover: Outline = [[0.18, -0.55], [-0.18, -0.55], [-0.27, -0.3], [-0.27, 0.35], [-0.08, 0.66], [0.18, 0.66]];
  const topKnife: Outline = [[0.15, 0.2], [0.42, 0.2], [0.33, 0.11], [0.3, 0], [0.33, -0.11], [0.42, -0.2], [
    0.15,
    -0.2,
  ]];
  const sawBox: Outline = [[0.32, -0.38], [0.32, 0.58], [0.12, 0.58], [-0.1, 0.42], [-0.24, 0.2], [-0.24, -0.2], [
    0,
    -0.38,
  ]];
  const kit = new Kit().profile(cover, 0.56, PAINT, 0, 0.05).box([0.14, 0.42, 1.3], [0.22, 0, 0.02], DARK, 0.02)
    .plate(sawBox, 0.19, RED, -0.655).plate(sawBox.map(([x, y]) => [0.8 * x, 0.85 * y]), 0.03, DARK, -0.755).plate(
      topKnife,
      0.12,
      STEEL,
      0.72,
    )
    .pin(0.25, 0.25, 0.05, 0.075, STEEL).pin(0.22, -0.15, 0.26, 0.09, GREY);
  for (let slat = 0; slat < 4; slat++) kit.box([0.02, 0.3, 0.035], [-0.272, 0, -0.12 + 0.1 * slat], BLACK);
  return kit.both((side) => {
    for (const z of [0.62, 0, -0.38]) kit.rod([0.2, 0.3 * side, z - 0.12], [0.2, 0.3 * side, z + 0.12], 0.055, DARK);
  });
}

export function knife(side: number): Kit {
  const back: Outline = [[-0.05, 0.04], [0.15, 0.12], [0.35, 0.12], [0.52, 0.03], [0.62, -0.13]];
  const edge: Outline = [[0.48, -0.02], [0.33, 0.04], [0.16, 0.03], [0, -0.05]];
  return new Kit().plate(mirrored([...back, ...edge], side), 0.09, DARK)
    .plate(mirrored([[0.16, 0.06], [0.34, 0.07], [0.5, 0], back[4], ...edge.slice(0, 3)], side), 0.07, STEEL, 0.06);
}

export function rollerArm(side: number): Kit {
  const arm: Outline = [[-0.06, -0.04], [-0.04, 0.1], [0.1, 0.24], [0.17, 0.24], [0.17, -0.04]];
  return new Kit().plate(mirrored(arm, side), 0.2, PAINT)
    .plate(
      mirrored([[0.1, 0.24], [0.1, 0.28], [0.48, 0.28], [0.48, 0.05], [0.44, 0.05], [0.44, 0.24]], side),
      0.16,
      PAINT,
    );
}

export function roller(): Kit {
  const kit = new Kit().rod([-0.11, 0, 0], [0.11, 0, 0], 0.125, GREY, 16).rod([-0.14, 0, 0], [0.14, 0, 0], 0.06, BLACK);
  for (let spike = 0; spike < 36; spike++) {
    const shape = new THREE.ConeGeometry(0.02, 0.04, 4).translate(0.075 * (spike % 3 - 1), 0.14, 0);
    kit.add(shape.rotateX(2 * Math.PI * spike / 36), STEEL);
  }
  return kit;
}

export function sawBar(): Kit {
  const bar = (half: number): Outline => [[-half, 0], [-half, 0.76], [0, 0.78 + half], [half, 0.76], [half, 0]];
  return new Kit().plate(bar(0.045), 0.016, 0xe6e8ea).plate(bar(0.06), 0.008, BLACK)
    .rod([0, 0, -0.03], [0, 0, 0.03], 0.08, DARK);
}
