/** Textures are painted when the page starts, so that there are no pictures to fetch. */

import * as THREE from "three";
import { FULL_BYTE } from "../../core/units.ts";
import { type Random, seeded } from "./random.ts";

/** Hue in degrees, and saturation and lightness in per cent. */
export type Hsl = readonly [number, number, number];
/** Hue and lightness vary by up to `scatter`. */
export type Ink = { colour: Hsl; scatter?: number; opacity?: number };

export const UP = -Math.PI / 2;
const USUAL_SCATTER = 5;
const CHANNELS = 4, ALPHA = 3; // of a pixel
const NEARLY_CLEAR = 40; // alpha

export class Painter {
  readonly random: Random;
  readonly context: CanvasRenderingContext2D;

  /** If it `tiles`, whatever crosses one edge comes in at the other. */
  constructor(readonly width: number, readonly height: number, seed: number, private readonly tiles = false) {
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    this.context = canvas.getContext("2d", { willReadFrequently: true })!;
    this.context.lineCap = "round";
    this.random = seeded(seed);
  }

  /** A colour near the one given. */
  shade({ colour: [hue, saturation, lightness], scatter = USUAL_SCATTER, opacity = 1 }: Ink): string {
    const { random } = this;
    return `hsl(${hue + random(-1, 1) * scatter} ${saturation}% ${lightness + random(-1, 1) * scatter}% / ${opacity})`;
  }

  fill(colour: Hsl): this {
    this.context.fillStyle = this.shade({ colour, scatter: 0 });
    this.context.fillRect(0, 0, this.width, this.height);
    return this;
  }

  /** Returns where it ends. */
  stroke(x: number, y: number, angle: number, length: number, width: number, colour: string): [number, number] {
    const { context } = this, dx = length * Math.cos(angle), dy = length * Math.sin(angle);
    [context.strokeStyle, context.lineWidth] = [colour, width];
    context.beginPath();
    this.copies(x, y, length + width, (x, y) => {
      context.moveTo(x, y);
      context.lineTo(x + dx, y + dy);
    });
    context.stroke();
    return [x + dx, y + dy];
  }

  blob(x: number, y: number, long: number, short: number, angle: number, colour: string): void {
    this.context.fillStyle = colour;
    this.copies(x, y, Math.max(long, short), (x, y) => {
      this.context.beginPath();
      this.context.ellipse(x, y, long, short, angle, 0, 2 * Math.PI);
      this.context.fill();
    });
  }

  scatter(count: number, paint: (x: number, y: number) => void): this {
    for (let k = 0; k < count; k++) paint(this.random(0, this.width), this.random(0, this.height));
    return this;
  }

  /** v runs down the picture. Clear pixels take the mean colour, or they would darken the edges from afar. */
  texture(): THREE.Texture {
    const pixels = new Uint8Array(this.context.getImageData(0, 0, this.width, this.height).data.buffer);
    const sum = [0, 0, 0, 0];
    for (let at = 0; at < pixels.length; at += CHANNELS) {
      if (pixels[at + ALPHA] === FULL_BYTE) { for (let k = 0; k < CHANNELS; k++) sum[k] += pixels[at + k]; }
    }
    const mean = sum.slice(0, ALPHA).map((total) => FULL_BYTE * total / sum[ALPHA]);
    for (let at = 0; at < pixels.length; at += CHANNELS) if (pixels[at + ALPHA] < NEARLY_CLEAR) pixels.set(mean, at);
    const wrap = this.tiles ? THREE.RepeatWrapping : THREE.ClampToEdgeWrapping;
    return Object.assign(new THREE.DataTexture(pixels, this.width, this.height), {
      colorSpace: THREE.SRGBColorSpace,
      wrapS: wrap,
      wrapT: wrap,
      generateMipmaps: true,
      minFilter: THREE.LinearMipmapLinearFilter,
      magFilter: THREE.LinearFilter,
      needsUpdate: true,
    });
  }

  private copies(x: number, y: number, reach: number, paint: (x: number, y: number) => void): void {
    const shifts = (at: number, size: number) =>
      !this.tiles ? [0] : at < reach ? [0, size] : at > size - reach ? [0, -size] : [0];
    for (const dx of shifts(x, this.width)) for (const dy of shifts(y, this.height)) paint(x + dx, y + dy);
  }
}
