/** Pictures of branches and low plants, as recipes. Sizes are in pixels and angles in radians. */

import type { Texture } from "three";
import type { Species } from "../types.ts";
import { type Hsl, type Ink, Painter, UP } from "./painter.ts";
import { ANY_ANGLE } from "./random.ts";

type Point = [number, number];
type Leaf = Ink & { long: number; short: number };

/** A branch grows from the middle of its picture's left edge, and a tuft from the middle of the bottom. */
const BRANCH = { width: 512, height: 256, seed: 7 }, TUFT = { width: 256, height: 128, seed: 10 };
const AXIS = BRANCH.height / 2;
const TWIG: Ink = { colour: [25, 25, 22] };
const LEAF_SHIFT = [-7, 7] as const;

/** Its width is in needles' lengths, and it is `darker` than they are. */
const SHOOT = { width: 0.5, darker: 7, scatter: 2 };
/** Those at a shoot's tip are fresh: `yellower` and `lighter`. */
const NEEDLES = { every: 1.6, splay: [-1.1, 1.1], length: [0.7, 1.1], width: 1.5, yellower: 14, lighter: 7 } as const;

const SPRUCE = {
  green: [108, 30, 25],
  axis: { length: 330, width: 5 },
  leader: { from: 300, length: 200, needle: 7 },
  shoots: { from: 40, to: 470, every: 17, angle: [0.65, 0.95], longest: 150, length: [0.75, 1], needle: 6 },
  /** Of the longest shoot, by the share of `span`: it rises from `first` by `rise`, and falls by `fall` to `end`. */
  outline: { span: 490, first: 0.3, rise: 2.2, fall: 1.9, end: 1.03 },
  sprigs: { from: 14, bareTip: 10, every: 13, angle: 0.7, length: [8, 22], needle: 5 },
} as const;

const PINE = {
  green: [108, 25, 33],
  axis: { length: 400, width: 7, colour: [24, 45, 36] },
  twigs: { from: 130, to: 420, every: 19, angle: [0.25, 1], length: [45, 88], width: 3 },
  tip: { from: 380, narrowing: 0.4 },
  /** They keep `follow` of their twig's angle. */
  shoots: { count: 5, follow: 0.6, splay: [-1.3, 1.3], length: [20, 38], needle: 13 },
} as const;

const BIRCH = {
  axis: { length: 440, width: 3.5 },
  twigs: { from: 70, to: 440, every: 11, angle: [0.3, 1.1], joints: [4, 10], within: 500 },
  /** Each needs `room` before the twigs' `within`. */
  joint: { length: 12, room: 13, width: 1.2, bend: [-0.2, 0.2] },
  leaf: { aside: [2, 9], long: 6, short: 4, colour: [86, 42, 35], scatter: 9 },
} as const;

const TUFTS: Record<"berry" | "grass", Ink & { stalks: number; leaf?: Leaf }> = {
  berry: {
    stalks: 46,
    colour: [85, 30, 25],
    scatter: 11,
    leaf: { long: 5, short: 3.2, colour: [92, 36, 29], scatter: 9 },
  },
  grass: { stalks: 90, colour: [72, 30, 36], scatter: 11 },
};
/** `aside`, `lean`, `bend` and `fewer` joints are those of the outermost. */
const STALK = { aside: 62, lean: 0.45, bend: 0.09, fewer: 2, splay: [-0.25, 0.25], joints: [4, 9.5] } as const;
const STALK_JOINT = { length: 12, width: 1.5 };

/** Places along a line, to the left and the right in turn. */
function* alternating({ from, to, every }: { from: number; to: number; every: number }): Generator<[number, number]> {
  for (let at = from; at < to; at += every) yield [at, at % (2 * every) < every ? 1 : -1];
}

function along([x, y]: Point, angle: number, distance: number): Point {
  return [x + distance * Math.cos(angle), y + distance * Math.sin(angle)];
}

function needledShoot(p: Painter, root: Point, angle: number, length: number, needle: number, green: Hsl): void {
  const [hue, saturation, lightness] = green, { random } = p;
  const wood = p.shade({ colour: [hue, saturation, lightness - SHOOT.darker], scatter: SHOOT.scatter });
  p.stroke(...root, angle, length, SHOOT.width * needle, wood);
  for (let at = 0; at < length; at += NEEDLES.every) {
    const colour: Hsl = [hue - NEEDLES.yellower * at / length, saturation, lightness + NEEDLES.lighter * at / length];
    const way = angle + random(...NEEDLES.splay), size = needle * random(...NEEDLES.length);
    p.stroke(...along(root, angle, at), way, size, NEEDLES.width, p.shade({ colour }));
  }
}

function addLeaf(p: Painter, x: number, y: number, leaf: Leaf): void {
  p.blob(x, y, leaf.long, leaf.short, p.random(...ANY_ANGLE), p.shade(leaf));
}

function spruceBranch(p: Painter): void {
  const { green, axis, leader, shoots, outline, sprigs } = SPRUCE, { random } = p;
  for (const [x, side] of alternating(shoots)) {
    const share = x / outline.span, angle = side * random(...shoots.angle), root: Point = [x, AXIS];
    const room = Math.min(outline.first + outline.rise * share, outline.fall * (outline.end - share), 1);
    const length = shoots.longest * room * random(...shoots.length);
    for (const [at, hand] of alternating({ ...sprigs, to: length - sprigs.bareTip })) {
      const way = angle + hand * sprigs.angle;
      needledShoot(p, along(root, angle, at), way, random(...sprigs.length), sprigs.needle, green);
    }
    needledShoot(p, root, angle, length, shoots.needle, green);
  }
  p.stroke(0, AXIS, 0, axis.length, axis.width, p.shade(TWIG));
  needledShoot(p, [leader.from, AXIS], 0, leader.length, leader.needle, green);
}

function pineBranch(p: Painter): void {
  const { green, axis, twigs, tip, shoots } = PINE, { random } = p;
  p.stroke(0, AXIS, 0, axis.length, axis.width, p.shade(axis));
  for (const [x, side] of alternating(twigs)) {
    const angle = side * random(...twigs.angle) * (x > tip.from ? tip.narrowing : 1);
    const end = p.stroke(x, AXIS, angle, random(...twigs.length), twigs.width, p.shade(TWIG));
    for (let k = 0; k < shoots.count; k++) {
      const way = shoots.follow * angle + random(...shoots.splay);
      needledShoot(p, end, way, random(...shoots.length), shoots.needle, green);
    }
  }
}

function birchBranch(p: Painter): void {
  const { axis, twigs, joint, leaf } = BIRCH, { random } = p;
  p.stroke(0, AXIS, 0, axis.length, axis.width, p.shade(TWIG));
  for (const [x, side] of alternating(twigs)) {
    let angle = side * random(...twigs.angle), at: Point = [x, AXIS];
    for (let k = Math.min(random(...twigs.joints), (twigs.within - x) / joint.room); k > 0; k--) {
      at = p.stroke(...at, angle += random(...joint.bend), joint.length, joint.width, p.shade(TWIG));
      for (const hand of [-1, 1]) addLeaf(p, at[0] + random(...LEAF_SHIFT), at[1] + hand * random(...leaf.aside), leaf);
    }
  }
}

export function foliageOf(species: Species): Texture {
  const painter = new Painter(BRANCH.width, BRANCH.height, BRANCH.seed);
  ({ pine: pineBranch, spruce: spruceBranch, birch: birchBranch })[species](painter);
  return painter.texture();
}

/** A clump of bilberry or of grass. */
export function tuft(kind: keyof typeof TUFTS): Texture {
  const p = new Painter(TUFT.width, TUFT.height, TUFT.seed), { random } = p, plant = TUFTS[kind];
  for (let stalk = 0; stalk < plant.stalks; stalk++) {
    const aside = random(-1, 1), colour = p.shade(plant);
    let at: Point = [TUFT.width / 2 + STALK.aside * aside, TUFT.height];
    let angle = UP + STALK.lean * aside + random(...STALK.splay);
    for (let k = random(...STALK.joints) - STALK.fewer * Math.abs(aside); k > 0; k--) {
      at = p.stroke(...at, angle += STALK.bend * aside, STALK_JOINT.length, STALK_JOINT.width, colour);
      if (plant.leaf) addLeaf(p, at[0] + random(...LEAF_SHIFT), at[1], plant.leaf);
    }
  }
  return p.texture();
}
