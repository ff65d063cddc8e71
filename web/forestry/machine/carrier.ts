/** The bodywork of the built-in harvester's frames, cab, bogies and wheels. x is forward, y left and z up. */

import * as THREE from "three";
import { turned } from "../../core/shapes.ts";
import type { Triple } from "../../core/wire.ts";
import { BLACK, DARK, GREY, Kit, LAMP, type Outline, PAINT, RED, RUBBER, STEEL } from "./kit.ts";

/** In the front frame. The seat is left of the middle, so that the driver sees past the crane. */
export const EYE: Triple = [1.0, 0.3, 1.98];

const CAB_SIDE = 0.78;
const GLAZING: Outline = [[0.42, 1.15], [1.15, 0.85], [1.84, 0.85], [1.98, 1.3], [1.78, 2.42], [0.52, 2.42]];
const LUGS = 18;

export function rearFrame(): Kit {
  const hood: Outline = [[-0.8, 1.42], [-0.8, 2.4], [-1.0, 2.55], [-2.5, 2.5], [-3.4, 2.2], [-3.62, 1.8], [
    -3.55,
    1.42,
  ]];
  const kit = new Kit().profile(hood, 1.56, PAINT, 0, 0.09)
    .profile([[-0.45, 0.85], [-0.45, 1.45], [-3.7, 1.45], [-3.7, 1.1], [-3.1, 0.68], [-0.9, 0.68]], 1.05, DARK)
    .box([2.9, 1.66, 0.12], [-2.2, 0, 1.43], DARK, 0.03).box([0.25, 1.7, 0.3], [-3.68, 0, 1.28], DARK, 0.06)
    .profile([[-1.05, 2.5], [-1.05, 2.58], [-2.48, 2.53], [-3.3, 2.26], [-3.2, 2.15]], 0.9, DARK)
    .pin(-2.15, 0.7, 1.5, 0.2, DARK)
    .rod([-1.15, -0.58, 2.4], [-1.15, -0.58, 2.95], 0.1, GREY)
    .hose([[-1.15, -0.58, 2.9], [-1.15, -0.58, 3.12], [-1.32, -0.58, 3.25]], 0.055)
    .rod([-1.2, 0.55, 2.5], [-1.2, 0.55, 2.72], 0.06, BLACK).rod([-1.2, 0.55, 2.7], [-1.2, 0.55, 2.84], 0.13, BLACK);
  for (let slat = 0; slat < 4; slat++) kit.box([0.1, 1.0, 0.04], [-3.56 - 0.012 * slat, 0, 1.54 + 0.075 * slat], BLACK);
  return kit.both((side) => {
    kit.profile([[-1.75, 1.68], [-1.95, 2.3], [-2.5, 2.28], [-3.2, 2.04], [-3.3, 1.68]], 0.04, BLACK, 0.772 * side);
    for (let slat = 0; slat < 4; slat++) kit.box([1.2, 0.03, 0.03], [-2.52, 0.795 * side, 1.76 + 0.09 * slat], GREY);
    kit.box([0.015, 0.02, 0.92], [-1.6, 0.778 * side, 1.96], DARK).box(
      [0.14, 0.04, 0.04],
      [-1.42, 0.79 * side, 1.8],
      BLACK,
    )
      .box([0.06, 0.2, 0.1], [-3.8, 0.65 * side, 1.3], RED, 0.02)
      .hose(
        [[-0.95, 0.7 * side, 2.5], [-1.0, 0.7 * side, 2.68], [-1.9, 0.7 * side, 2.66], [-2.0, 0.7 * side, 2.48]],
        0.018,
      );
  });
}

export function middleJoint(): Kit {
  return new Kit().rod([-0.55, 0, 0], [0.1, 0, 0], 0.26, GREY).rod([0, 0, -0.33], [0, 0, 0.4], 0.15, DARK);
}

export function frontFrame(): Kit {
  const kit = new Kit()
    .profile([[0.1, -0.15], [0.1, 0.3], [3.0, 0.3], [3.3, 0.1], [3.25, -0.1], [2.8, -0.33], [0.6, -0.33]], 1.05, DARK)
    .pin(2.15, -0.3, 1.5, 0.2, DARK).rod([1.15, 0, 0.3], [1.15, 0, 0.55], 0.5, BLACK, 20)
    .profile([[2.9, 0.28], [2.9, 0.42], [3.1, 0.4], [3.36, 0.14], [3.3, 0]], 1.12, PAINT, 0, 0.03)
    .profile([[0.45, 0.52], [0.36, 0.8], [0.4, 0.88], [1.88, 0.88], [1.72, 0.52]], 1.64, PAINT, 0, 0.05)
    .box([0.07, 1.6, 0.42], [0.41, 0, 1.02], PAINT, 0.03)
    .profile([[0.42, 2.4], [0.48, 2.56], [1.5, 2.6], [1.92, 2.5], [1.94, 2.42]], 1.7, PAINT, 0, 0.05)
    .rod([0.65, 0.6, 2.55], [0.65, 0.6, 2.74], 0.06, 0xff6a00).rod(
      [0.6, -0.6, 2.55],
      [0.5, -0.6, 3.3],
      0.008,
      BLACK,
      4,
    );
  for (const y of [-0.62, -0.36, 0.36, 0.62]) {
    kit.box([0.1, 0.2, 0.11], [1.92, y, 2.56], BLACK, 0.02).box([0.02, 0.16, 0.07], [1.97, y, 2.56], LAMP);
  }
  for (const corner of [0, 2]) kit.pin(...GLAZING[corner], 2 * CAB_SIDE, 0.03, BLACK);
  kit.both((side) => {
    const y = CAB_SIDE * side;
    kit.profile([[0.38, 0.8], [0.4, 1.17], [1.2, 0.86], [1.2, 0.8]], 0.06, PAINT, y)
      .box([0.04, 0.2, 0.1], [3.26, 0.38 * side, 0.25], LAMP)
      .box([0.5, 0.35, 0.04], [0.42, 0.85 * side, 0.42], GREY).box([0.36, 0.3, 0.04], [0.35, 0.9 * side, 0.02], GREY)
      .rod([0.2, 1.0 * side, 0], [0.2, 1.0 * side, 0.42], 0.015, BLACK, 6);
  });
  return furnish(kit);
}

function furnish(kit: Kit): Kit {
  const y = EYE[1];
  return kit.box([1.36, 1.5, 0.02], [1.13, 0, 0.885], BLACK).box([1.34, 1.56, 0.03], [1.16, 0, 2.395], GREY)
    .box([0.5, 0.5, 0.36], [1.05, y, 1.08], DARK, 0.06).box([0.14, 0.48, 0.75], [0.8, y, 1.58], DARK, 0.06)
    .box([0.1, 0.26, 0.2], [0.8, y, 2.06], DARK, 0.04).box([0.16, 1.44, 0.14], [1.79, 0, 0.94], DARK, 0.04)
    .both((side) =>
      kit.box([0.55, 0.13, 0.08], [1.25, y + 0.33 * side, 1.36], DARK, 0.03)
        .rod([1.46, y + 0.33 * side, 1.38], [1.46, y + 0.33 * side, 1.47], 0.012, STEEL)
        .box([0.06, 0.055, 0.1], [1.46, y + 0.33 * side, 1.5], BLACK, 0.022)
    );
}

/** The bars round the side windows. */
export function posts(): Kit {
  const kit = new Kit();
  return kit.both((side) => {
    const y = CAB_SIDE * side;
    GLAZING.forEach(([x, z], k) => {
      const [nextX, nextZ] = GLAZING[(k + 1) % GLAZING.length];
      kit.rod([x, y, z], [nextX, y, nextZ], k === 5 ? 0.06 : 0.016, BLACK, 8);
    });
    kit.rod([0.85, y, 0.98], [0.85, y, 2.42], 0.025, BLACK, 8);
  });
}

export function windows(): THREE.BufferGeometry {
  return new Kit().profile(GLAZING, 2 * CAB_SIDE, 0xffffff, 0, 0.001).geometry();
}

export function bogie(side: number): Kit {
  const beam: Outline = [[-0.95, -0.2], [-0.95, 0.12], [0, 0.26], [0.95, 0.12], [0.95, -0.2], [0, -0.17]];
  return new Kit().profile(beam, 0.22, DARK, -0.5 * side, 0.04).pin(0, 0, 0.34, 0.13, GREY, -0.45 * side);
}

export function wheel(): Kit {
  const wall: Outline = [[0.34, 0.28], [0.42, 0.34], [0.54, 0.35], [0.61, 0.3], [0.635, 0.15]];
  const dish: Outline = [[0, 0.27], [0.12, 0.27], [0.14, 0.17], [0.28, 0.15], [0.32, 0.29], [0.355, 0.3]];
  const whole = (half: Outline) =>
    turned([...half.map(([r, y]) => [r, -y] as [number, number]), ...half.toReversed()], 28).rotateX(Math.PI / 2);
  const kit = new Kit().add(whole(wall), RUBBER).add(whole(dish), PAINT);
  return kit.both((side) => {
    for (let lug = 0; lug < LUGS; lug++) {
      const bar = new THREE.BoxGeometry(0.075, 0.37, 0.09).rotateZ(0.5 * side).rotateX(-0.12 * side);
      kit.add(bar.translate(0, 0.17 * side, 0.622).rotateY(2 * Math.PI * (lug + side / 4) / LUGS), 0x35312c);
    }
    for (let bolt = 0; bolt < 8; bolt++) {
      const [x, z] = [0.21 * Math.cos(Math.PI * bolt / 4), 0.21 * Math.sin(Math.PI * bolt / 4)];
      kit.rod([x, 0.15 * side, z], [x, 0.19 * side, z], 0.02, DARK, 6);
    }
    kit.pin(0, 0, 0.02, 0.1, DARK, 0.275 * side);
  });
}
