/** Factors between the SI units that the server speaks and those that people and browsers use. */

export const MM_PER_M = 1000, CM_PER_M = 100;
export const MS_PER_S = 1000, SECONDS_PER_MINUTE = 60, MINUTES_PER_HOUR = 60, SECONDS_PER_HOUR = 3600;
export const PER_CENT = 100; // in the whole
export const DEGREE = Math.PI / 180; // rad
export const FULL_BYTE = 255; // a colour's channel at its brightest

/** To so many decimals. */
export function rounded(value: number, decimals: number): number {
  return Math.round(10 ** decimals * value) / 10 ** decimals;
}
