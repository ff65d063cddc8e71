/** Repeatable random numbers, so that the forest looks the same at every visit. */

export type Random = (least?: number, most?: number) => number;

export function seeded(seed: number): Random {
  let count = Math.imul(seed, 0x2c1b3c6d);
  return (least = 0, most = 1) => {
    let bits = count = count + 0x61c88647 | 0;
    bits = Math.imul(bits ^ bits >>> 16, 0x45d9f3b);
    bits = Math.imul(bits ^ bits >>> 16, 0x45d9f3b);
    return least + (most - least) * ((bits ^ bits >>> 16) >>> 0) / 2 ** 32;
  };
}
