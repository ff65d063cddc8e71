/** Repeatable random numbers, so that the forest looks the same at every visit. */

export type Random = (least?: number, most?: number) => number;

export type Range = readonly [least: number, most: number];

export const ANY_ANGLE: Range = [0, 2 * Math.PI];
/** For turning a tree or a plant. A little over a turn does as well. */
export const ANY_BEARING: Range = [0, 7];

// A counter that goes up by the golden ratio of 2³², through an integer hash.
const SCATTER_SEEDS = 0x2c1b3c6d, STRIDE = 0x61c88647, MIX = 0x45d9f3b;
const WORD = 32, HALF_WORD = 16; // bits

export function seeded(seed: number): Random {
  let count = Math.imul(seed, SCATTER_SEEDS);
  return (least = 0, most = 1) => {
    let bits = count = count + STRIDE | 0;
    bits = Math.imul(bits ^ bits >>> HALF_WORD, MIX);
    bits = Math.imul(bits ^ bits >>> HALF_WORD, MIX);
    return least + (most - least) * ((bits ^ bits >>> HALF_WORD) >>> 0) / 2 ** WORD;
  };
}
