/** Builds one link's bodywork out of painted pieces, joined into a single shape. Sizes are in metres. */

import * as THREE from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Triple } from "../../core/wire.ts";

export const PAINT = 0xe08a00, DARK = 0x2b2f33, BLACK = 0x121314, GREY = 0x5c6268, STEEL = 0xaeb4b9;
export const RUBBER = 0x242322, LAMP = 0xfffbe6, RED = 0xa81a12;

export type Outline = [number, number][];

export class Kit {
  private readonly pieces: THREE.BufferGeometry[] = [];

  add(shape: THREE.BufferGeometry, paint: number): this {
    const piece = (shape.index ? shape.toNonIndexed() : shape).deleteAttribute("uv"), colour = new THREE.Color(paint);
    const colours = Float32Array.from(
      { length: 3 * piece.attributes.position.count },
      (_, k) => colour.toArray()[k % 3],
    );
    this.pieces.push(piece.setAttribute("color", new THREE.BufferAttribute(colours, 3)));
    return this;
  }

  box(size: Triple, at: Triple, paint: number, rounding = 0): this {
    const shape = rounding ? new RoundedBoxGeometry(...size, 2, rounding) : new THREE.BoxGeometry(...size);
    return this.add(shape.translate(...at), paint);
  }

  rod(from: Triple, to: Triple, radius: number, paint: number, sides = 14): this {
    const start = new THREE.Vector3(...from), span = new THREE.Vector3(...to).sub(start), length = span.length();
    const turn = new THREE.Quaternion().setFromUnitVectors(new THREE.Vector3(0, 1, 0), span.normalize());
    const shape = new THREE.CylinderGeometry(radius, radius, length, sides).translate(0, length / 2, 0);
    return this.add(shape.applyQuaternion(turn).translate(...from), paint);
  }

  /** A rod along y, through a point. */
  pin(x: number, z: number, width: number, radius: number, paint = STEEL, y = 0): this {
    return this.rod([x, y - width / 2, z], [x, y + width / 2, z], radius, paint);
  }

  /** An outline of (x, z) points, `width` thick about `y`. */
  profile(outline: Outline, width: number, paint: number, y = 0, bevel = 0.015): this {
    return this.add(slab(outline, width, bevel).rotateX(Math.PI / 2).translate(0, y, 0), paint);
  }

  /** An outline of (x, y) points, `height` thick about `z`. */
  plate(outline: Outline, height: number, paint: number, z = 0): this {
    return this.add(slab(outline, height, Math.min(0.008, height / 4)).translate(0, 0, z), paint);
  }

  hose(points: Triple[], radius = 0.022, paint = BLACK): this {
    const curve = new THREE.CatmullRomCurve3(points.map((point) => new THREE.Vector3(...point)));
    return this.add(new THREE.TubeGeometry(curve, 6 * points.length, radius, 6), paint);
  }

  /** Once for the left, with 1, and once for the right, with −1. */
  both(build: (side: number) => void): this {
    [1, -1].forEach(build);
    return this;
  }

  geometry(): THREE.BufferGeometry {
    return mergeGeometries(this.pieces);
  }
}

function slab(outline: Outline, thickness: number, bevel: number): THREE.BufferGeometry {
  const shape = new THREE.Shape(outline.map((point) => new THREE.Vector2(...point))), depth = thickness - 2 * bevel;
  const edges = { bevelSize: bevel, bevelThickness: bevel, bevelOffset: -bevel, bevelSegments: 1 };
  return new THREE.ExtrudeGeometry(shape, { depth, ...edges }).translate(0, 0, -depth / 2);
}
