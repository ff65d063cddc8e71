/** Soft ground is shown as dark and wet. */

import * as THREE from "three";
import { fromBase64 } from "../../core/wire.ts";
import type { Soil } from "../types.ts";

export const WET_UNIFORMS = "uniform sampler2D wetness; uniform vec4 wetFrame;";
/** Follows the ground's own colouring, whose noise lays out the pools. */
export const WET_SHADING = `
const vec3 MIRE = vec3(0.5, 0.36, 0.3), POOL = vec3(0.035, 0.05, 0.06);
const float ALL_WATER = 0.105, NO_WATER = 0.125, POOLS_FROM = 0.85, POOL_TILE = 29.0; // noise; wetness; m
float wet = texture2D(wetness, (place - wetFrame.xy) / wetFrame.zw).r;
float pool = (1.0 - smoothstep(ALL_WATER, NO_WATER, texture2D(map, place / POOL_TILE).g)) * step(POOLS_FROM, wet);
diffuseColor.rgb = mix(diffuseColor.rgb * mix(vec3(1.0), MIRE, wet * wet), POOL, pool);`;

const DRY: Soil = { origin: [0, 0], cell: 1, columns: 1, wetness: "AA==" };
const WETTEST = 255;

export class Wetness {
  readonly uniforms: Record<string, THREE.IUniform>;
  private readonly soil: Soil;
  private readonly bytes: Uint8Array<ArrayBuffer>;
  private readonly rows: number;

  /** The shader's places are from `corner`. */
  constructor(soil: Soil | null | undefined, corner: THREE.Vector2) {
    const { origin: [x, y], cell, columns, wetness } = this.soil = soil ?? DRY;
    this.bytes = fromBase64(wetness);
    this.rows = Math.floor(this.bytes.length / columns);
    const texture = new THREE.DataTexture(this.bytes, columns, this.rows, THREE.RedFormat);
    Object.assign(texture, { magFilter: THREE.LinearFilter, minFilter: THREE.LinearFilter, needsUpdate: true });
    const frame = new THREE.Vector4(x - cell / 2 - corner.x, y - cell / 2 - corner.y, cell * columns, cell * this.rows);
    this.uniforms = { wetness: { value: texture }, wetFrame: { value: frame } };
  }

  /** From 0 to 1. */
  at(x: number, y: number): number {
    const { origin, cell, columns } = this.soil, { clamp } = THREE.MathUtils;
    const i = clamp(Math.round((x - origin[0]) / cell), 0, columns - 1);
    return this.bytes[columns * clamp(Math.round((y - origin[1]) / cell), 0, this.rows - 1) + i] / WETTEST;
  }
}
