/** Painted pieces, of which a link's bodywork is joined into a single shape. Sizes are in metres. */

import * as THREE from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Triple } from "../../core/wire.ts";

export const PAINT = 0xe08a00, DARK = 0x2b2f33, BLACK = 0x121314, GREY = 0x5c6268, STEEL = 0xaeb4b9;
export const RUBBER = 0x242322, TREAD = 0x35312c, LAMP = 0xfffbe6, RED = 0xa81a12, BEACON = 0xff6a00;
export const BRIGHT = 0xe6e8ea, CLEAR = 0xffffff;

const ROD_SIDES = 14, ROUNDING_STEPS = 2;
const PROFILE_BEVEL = 0.015, PLATE_BEVEL = 0.008;
const MOST_BEVEL = 1 / 4; // of a plate's thickness
const HOSE = { radius: 0.022, sides: 6, stepsPerPoint: 6 };

export type Outline = [number, number][];
/** A piece, or several. The names only say what each is. */
export type Bodywork = THREE.BufferGeometry | Bodywork[] | { [name: string]: Bodywork };

type Box = { size: Triple; at: Triple; paint: number; rounding?: number };
type Rod = { from: Triple; to: Triple; radius: number; paint: number; sides?: number };
type Pin = { at: Triple; width: number; radius: number; paint?: number };
type Profile = { outline: Outline; width: number; paint: number; y?: number; bevel?: number };
type Plate = { outline: Outline; height: number; paint: number; z?: number };

export function painted(shape: THREE.BufferGeometry, paint: number): THREE.BufferGeometry {
  const piece = (shape.index ? shape.toNonIndexed() : shape).deleteAttribute("uv");
  const colour = new THREE.Color(paint).toArray();
  const colours = Float32Array.from({ length: 3 * piece.attributes.position.count }, (_, k) => colour[k % 3]);
  return piece.setAttribute("color", new THREE.BufferAttribute(colours, 3));
}

export function box({ size, at, paint, rounding }: Box): Bodywork {
  const shape = rounding ? new RoundedBoxGeometry(...size, ROUNDING_STEPS, rounding) : new THREE.BoxGeometry(...size);
  return painted(shape.translate(...at), paint);
}

export function rod({ from, to, radius, paint, sides = ROD_SIDES }: Rod): Bodywork {
  const span = new THREE.Vector3(...to).sub(new THREE.Vector3(...from)), length = span.length();
  const turn = new THREE.Quaternion().setFromUnitVectors(new THREE.Vector3(0, 1, 0), span.normalize());
  const shape = new THREE.CylinderGeometry(radius, radius, length, sides).translate(0, length / 2, 0);
  return painted(shape.applyQuaternion(turn).translate(...from), paint);
}

/** A rod along y, about its middle. */
export function pin({ at: [x, y, z], width, radius, paint = STEEL }: Pin): Bodywork {
  return rod({ from: [x, y - width / 2, z], to: [x, y + width / 2, z], radius, paint });
}

/** An outline of (x, z) points, `width` thick about `y`. */
export function profile({ outline, width, paint, y = 0, bevel = PROFILE_BEVEL }: Profile): Bodywork {
  return painted(slab(outline, width, bevel).rotateX(Math.PI / 2).translate(0, y, 0), paint);
}

/** An outline of (x, y) points, `height` thick about `z`. */
export function plate({ outline, height, paint, z = 0 }: Plate): Bodywork {
  return painted(slab(outline, height, Math.min(PLATE_BEVEL, MOST_BEVEL * height)).translate(0, 0, z), paint);
}

export function hose({ through, radius = HOSE.radius }: { through: Triple[]; radius?: number }): Bodywork {
  const curve = new THREE.CatmullRomCurve3(through.map((point) => new THREE.Vector3(...point)));
  return painted(new THREE.TubeGeometry(curve, HOSE.stepsPerPoint * through.length, radius, HOSE.sides), BLACK);
}

/** Once for the left, with 1, and once for the right, with −1. */
export function both(build: (side: number) => Bodywork): Bodywork {
  return [build(1), build(-1)];
}

export function repeated(count: number, build: (k: number) => Bodywork): Bodywork {
  return Array.from({ length: count }, (_, k) => build(k));
}

/** Turned about z, and then shifted. */
export function moved(bodywork: Bodywork, by: Triple, turn = 0): Bodywork {
  return joined(bodywork).rotateZ(turn).translate(...by);
}

export function joined(bodywork: Bodywork): THREE.BufferGeometry {
  return mergeGeometries(piecesOf(bodywork));
}

function piecesOf(bodywork: Bodywork): THREE.BufferGeometry[] {
  return bodywork instanceof THREE.BufferGeometry ? [bodywork] : Object.values(bodywork).flatMap(piecesOf);
}

function slab(outline: Outline, thickness: number, bevel: number): THREE.BufferGeometry {
  const shape = new THREE.Shape(outline.map((point) => new THREE.Vector2(...point))), depth = thickness - 2 * bevel;
  const edges = { bevelSize: bevel, bevelThickness: bevel, bevelOffset: -bevel, bevelSegments: 1 };
  return new THREE.ExtrudeGeometry(shape, { depth, ...edges }).translate(0, 0, -depth / 2);
}
