/** Bark, foliage and the forest floor. A branch grows from the middle of its picture's left edge. */

import type { Texture } from "three";
import type { Species } from "../types.ts";
import { type Hsl, Painter } from "./painter.ts";

const UP = -Math.PI / 2, TURN = 2 * Math.PI;
const TWIG: Hsl = [25, 25, 22];

function platedBark(seed: number, crack: Hsl, plate: Hsl, width: number, length: number): Painter {
  const p = new Painter(256, 256, seed, true).fill(crack), { random } = p;
  return p.scatter(38_000 / width / length, (x, y) => {
    const across = width * random(0.5, 1.1), along = length * random(0.5, 1.2), lean = random(-0.15, 0.15);
    p.blob(x + 1, y, across + 1.2, along + 1.2, lean, p.shade(crack, 3, 0.6));
    p.blob(x, y, across, along, lean, p.shade(plate, 6));
  }).scatter(2500, (x, y) => p.stroke(x, y, UP, random(1, 5), 1, p.shade(plate, 16, 0.4)));
}

function birchBark(): Painter {
  const p = new Painter(256, 256, 3, true).fill([45, 14, 86]), { random } = p;
  return p.scatter(60, (x, y) => p.blob(x, y, random(20, 60), random(3, 12), 0, p.shade([35, 12, 74], 8, 0.4)))
    .scatter(240, (x, y) => p.stroke(x, y, 0, random(5, 22), random(0.6, 1.6), p.shade([25, 10, 32], 12, 0.7)))
    .scatter(13, (x, y) => {
      for (let k = 0; k < 9; k++) {
        p.blob(x + random(-14, 14), y + random(-5, 5), random(4, 15), random(1, 3), 0, p.shade([25, 8, 14]));
      }
    });
}

/** The bark of the butt and of the upper stem, and the shares of the height between which one gives way to the other. */
export function barkOf(species: Species): { lower: Texture; upper: Texture; change: [number, number] } {
  const [lower, upper, change]: [Painter, Painter, [number, number]] = species === "pine"
    ? [platedBark(1, [20, 20, 15], [22, 17, 39], 7, 20), platedBark(2, [22, 48, 38], [25, 56, 52], 7, 7), [0.15, 0.45]]
    : species === "spruce"
    ? [platedBark(4, [22, 14, 19], [26, 11, 37], 5, 6), platedBark(5, [20, 22, 24], [21, 22, 37], 3, 4), [0.1, 0.5]]
    : [platedBark(6, [25, 8, 11], [38, 7, 52], 5, 24), birchBark(), [0, 0.07]];
  return { lower: lower.texture(), upper: upper.texture(), change };
}

function needledShoot(p: Painter, x: number, y: number, angle: number, length: number, needle: number, colour: Hsl) {
  p.stroke(x, y, angle, length, 0.5 * needle, p.shade([colour[0], colour[1], colour[2] - 7], 2));
  for (let along = 0; along < length; along += 1.6) {
    const fresh: Hsl = [colour[0] - 14 * along / length, colour[1], colour[2] + 7 * along / length];
    const [px, py] = [x + along * Math.cos(angle), y + along * Math.sin(angle)];
    p.stroke(px, py, angle + p.random(-1.1, 1.1), needle * p.random(0.7, 1.1), 1.5, p.shade(fresh));
  }
}

function spruceBranch(p: Painter): void {
  const green: Hsl = [108, 30, 25], { random } = p;
  for (let x = 40; x < 470; x += 17) {
    const share = x / 490, side = x % 34 < 17 ? 1 : -1, angle = side * random(0.65, 0.95);
    const length = 150 * Math.min(0.3 + 2.2 * share, 1.9 * (1.03 - share), 1) * random(0.75, 1);
    for (let along = 14; along < length - 10; along += 13) {
      const [px, py] = [x + along * Math.cos(angle), 128 + along * Math.sin(angle)];
      needledShoot(p, px, py, angle + (along % 26 < 13 ? 0.7 : -0.7), random(8, 22), 5, green);
    }
    needledShoot(p, x, 128, angle, length, 6, green);
  }
  p.stroke(0, 128, 0, 330, 5, p.shade(TWIG));
  needledShoot(p, 300, 128, 0, 200, 7, green);
}

function pineBranch(p: Painter): void {
  const green: Hsl = [108, 25, 33], { random } = p;
  p.stroke(0, 128, 0, 400, 7, p.shade([24, 45, 36]));
  for (let x = 130; x < 420; x += 19) {
    const angle = (x % 38 < 19 ? 1 : -1) * random(0.25, 1.0) * (x > 380 ? 0.4 : 1), length = random(45, 88);
    const end = p.stroke(x, 128, angle, length, 3, p.shade(TWIG));
    for (let k = 0; k < 5; k++) needledShoot(p, ...end, 0.6 * angle + random(-1.3, 1.3), random(20, 38), 13, green);
  }
}

function birchBranch(p: Painter): void {
  const { random } = p;
  p.stroke(0, 128, 0, 440, 3.5, p.shade(TWIG));
  for (let x = 70; x < 440; x += 11) {
    let angle = (x % 22 < 11 ? 1 : -1) * random(0.3, 1.1), at: [number, number] = [x, 128];
    for (let k = Math.min(random(4, 10), (500 - x) / 13); k > 0; k--) {
      at = p.stroke(...at, angle += random(-0.2, 0.2), 12, 1.2, p.shade(TWIG));
      for (const side of [-1, 1]) {
        p.blob(at[0] + random(-7, 7), at[1] + side * random(2, 9), 6, 4, random(0, TURN), p.shade([86, 42, 35], 9));
      }
    }
  }
}

export function foliageOf(species: Species): Texture {
  const painter = new Painter(512, 256, 7);
  ({ pine: pineBranch, spruce: spruceBranch, birch: birchBranch })[species](painter);
  return painter.texture();
}

export function moss(): Texture {
  const p = new Painter(512, 512, 8, true).fill([80, 34, 25]), { random } = p;
  return p.scatter(420, (x, y) => p.blob(x, y, random(8, 34), random(8, 24), x, p.shade([76, 38, 29], 11, 0.4)))
    .scatter(26_000, (x, y) => p.stroke(x, y, random(0, TURN), random(1, 5), 1.4, p.shade([76, 40, 32], 14, 0.6)))
    .scatter(500, (x, y) => p.stroke(x, y, random(0, TURN), random(5, 12), 1, p.shade([32, 35, 38], 10, 0.8)))
    .texture();
}

export function litter(): Texture {
  const p = new Painter(512, 512, 9, true).fill([30, 28, 22]), { random } = p;
  return p.scatter(300, (x, y) => p.blob(x, y, random(8, 30), random(8, 22), x, p.shade([36, 26, 26], 8, 0.4)))
    .scatter(15_000, (x, y) => p.stroke(x, y, random(0, TURN), random(4, 10), 1, p.shade([33, 32, 35], 13, 0.7)))
    .scatter(50, (x, y) => p.stroke(x, y, random(0, TURN), random(15, 55), random(1, 3), p.shade([28, 12, 36], 14)))
    .scatter(1500, (x, y) => p.blob(x, y, random(1, 4), random(1, 3), x, p.shade([80, 35, 30], 10, 0.8)))
    .texture();
}

/** A clump of bilberry or of grass, which grows from the bottom edge. */
export function tuft(kind: "berry" | "grass"): Texture {
  const p = new Painter(256, 128, 10), { random } = p;
  for (let stalk = 0; stalk < (kind === "grass" ? 90 : 46); stalk++) {
    const aside = random(-1, 1), colour = p.shade(kind === "grass" ? [72, 30, 36] : [85, 30, 25], 11);
    let at: [number, number] = [128 + 62 * aside, 128], angle = UP + 0.45 * aside + random(-0.25, 0.25);
    for (let k = random(4, 9.5) - 2 * Math.abs(aside); k > 0; k--) {
      at = p.stroke(...at, angle += 0.09 * aside, 12, 1.5, colour);
      if (kind === "berry") p.blob(at[0] + random(-7, 7), at[1], 5, 3.2, random(0, TURN), p.shade([92, 36, 29], 9));
    }
  }
  return p.texture();
}
