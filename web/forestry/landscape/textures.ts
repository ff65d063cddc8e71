/** Bark and the forest floor, as recipes. Sizes are in pixels and angles in radians. */

import type { Texture } from "three";
import type { Species } from "../types.ts";
import { type Hsl, type Ink, Painter, UP } from "./painter.ts";
import { ANY_ANGLE, type Range } from "./random.ts";

/** They lie at `angle`, or else any way. */
type Blobs = Ink & { count: number; long: Range; short: Range; angle?: number };
type Strokes = Ink & { count: number; length: Range; width: number | Range; angle?: number };
/** Layers are painted in their order. */
type Cover = { seed: number; ground: Hsl; layers: Record<string, Blobs | Strokes> };
type Plated = { seed: number; crack: Hsl; plate: Hsl; width: number; length: number };

const BARK_SIZE = 256, FLOOR_SIZE = 512;

/** For the butt and the upper stem, and the shares of the height between which one gives way to the other. */
const BARKS: Record<Species, { lower: Plated; upper: Plated | "white"; change: Range }> = {
  pine: {
    lower: { seed: 1, crack: [20, 20, 15], plate: [22, 17, 39], width: 7, length: 20 },
    upper: { seed: 2, crack: [22, 48, 38], plate: [25, 56, 52], width: 7, length: 7 },
    change: [0.15, 0.45],
  },
  spruce: {
    lower: { seed: 4, crack: [22, 14, 19], plate: [26, 11, 37], width: 5, length: 6 },
    upper: { seed: 5, crack: [20, 22, 24], plate: [21, 22, 37], width: 3, length: 4 },
    change: [0.1, 0.5],
  },
  birch: {
    lower: { seed: 6, crack: [25, 8, 11], plate: [38, 7, 52], width: 5, length: 24 },
    upper: "white",
    change: [0, 0.07],
  },
};
/** `across` and `along` are shares of a plate's width and length, and `cover` is those two times the plates' number. */
const PLATES = { cover: 38_000, across: [0.5, 1.1], along: [0.5, 1.2], lean: [-0.15, 0.15], scatter: 6 } as const;
const CRACKS = { shift: 1, width: 1.2, scatter: 3, opacity: 0.6 };
const GRAIN = { count: 2500, length: [1, 5], width: 1, angle: UP, scatter: 16, opacity: 0.4 } as const;

const WHITE_BARK: Cover = {
  seed: 3,
  ground: [45, 14, 86],
  layers: {
    bands: { count: 60, long: [20, 60], short: [3, 12], angle: 0, colour: [35, 12, 74], scatter: 8, opacity: 0.4 },
    pores: {
      count: 240,
      length: [5, 22],
      width: [0.6, 1.6],
      angle: 0,
      colour: [25, 10, 32],
      scatter: 12,
      opacity: 0.7,
    },
  },
};
/** Each is a cluster of `marks`, which lie within `x` and `y` of its middle. */
const SCARS = {
  count: 13,
  marks: 9,
  x: [-14, 14],
  y: [-5, 5],
  long: [4, 15],
  short: [1, 3],
  colour: [25, 8, 14],
} as const;

export const MOSS: Cover = {
  seed: 8,
  ground: [80, 34, 25],
  layers: {
    cushions: { count: 420, long: [8, 34], short: [8, 24], colour: [76, 38, 29], scatter: 11, opacity: 0.4 },
    fronds: { count: 26_000, length: [1, 5], width: 1.4, colour: [76, 40, 32], scatter: 14, opacity: 0.6 },
    needles: { count: 500, length: [5, 12], width: 1, colour: [32, 35, 38], scatter: 10, opacity: 0.8 },
  },
};
export const LITTER: Cover = {
  seed: 9,
  ground: [30, 28, 22],
  layers: {
    patches: { count: 300, long: [8, 30], short: [8, 22], colour: [36, 26, 26], scatter: 8, opacity: 0.4 },
    needles: { count: 15_000, length: [4, 10], width: 1, colour: [33, 32, 35], scatter: 13, opacity: 0.7 },
    twigs: { count: 50, length: [15, 55], width: [1, 3], colour: [28, 12, 36], scatter: 14 },
    leaves: { count: 1500, long: [1, 4], short: [1, 3], colour: [80, 35, 30], scatter: 10, opacity: 0.8 },
  },
};

function strew(p: Painter, layer: Blobs | Strokes): Painter {
  const { random } = p, pick = (size: number | Range) => typeof size === "number" ? size : random(...size);
  return p.scatter(layer.count, (x, y) => {
    // As an angle, x is as good as random.
    if ("long" in layer) p.blob(x, y, pick(layer.long), pick(layer.short), layer.angle ?? x, p.shade(layer));
    else p.stroke(x, y, pick(layer.angle ?? ANY_ANGLE), pick(layer.length), pick(layer.width), p.shade(layer));
  });
}

function covered(size: number, { seed, ground, layers }: Cover): Painter {
  return Object.values(layers).reduce(strew, new Painter(size, size, seed, true).fill(ground));
}

function platedBark({ seed, crack, plate, width, length }: Plated): Painter {
  const p = new Painter(BARK_SIZE, BARK_SIZE, seed, true).fill(crack), { random } = p;
  p.scatter(PLATES.cover / width / length, (x, y) => {
    const across = width * random(...PLATES.across), along = length * random(...PLATES.along);
    const lean = random(...PLATES.lean), dark = p.shade({ ...CRACKS, colour: crack });
    p.blob(x + CRACKS.shift, y, across + CRACKS.width, along + CRACKS.width, lean, dark);
    p.blob(x, y, across, along, lean, p.shade({ ...PLATES, colour: plate }));
  });
  return strew(p, { ...GRAIN, colour: plate });
}

function whiteBark(): Painter {
  const p = covered(BARK_SIZE, WHITE_BARK), { random } = p;
  return p.scatter(SCARS.count, (x, y) => {
    for (let k = 0; k < SCARS.marks; k++) {
      const [dx, dy, long, short] = [SCARS.x, SCARS.y, SCARS.long, SCARS.short].map((range: Range) => random(...range));
      p.blob(x + dx, y + dy, long, short, 0, p.shade(SCARS));
    }
  });
}

export function barkOf(species: Species): { lower: Texture; upper: Texture; change: Range } {
  const { lower, upper, change } = BARKS[species];
  const above = upper === "white" ? whiteBark() : platedBark(upper);
  return { lower: platedBark(lower).texture(), upper: above.texture(), change };
}

export function floorOf(cover: Cover): Texture {
  return covered(FLOOR_SIZE, cover).texture();
}
