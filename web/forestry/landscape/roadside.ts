/** The landing: its gravel lane, and each product's lot with an outline and a sign. Nothing collides with them. */

import * as THREE from "three";
import { geometryFrom } from "../../core/shapes.ts";
import { type Mark, pathOf } from "../products.ts";
import type { Landing } from "../types.ts";
import type { Ground } from "./ground.ts";

/** m from a lot's face to its back. */
export const LOT_DEPTH = 5.5;
export const LANE_WIDTH = 4.2; // m
const CELL = 0.5, LIFT = 0.03, LINE = 0.12; // m
const GRAVEL = { color: "#8d8471", opacity: 0.8 };
const SIGN = { width: 2.8, height: 0.7, over: 3.1, behind: 1, post: 0.05 }; // m
const BOARD = { width: 512, height: 128, margin: 16, mark: 44, font: "bold 50px sans-serif", back: "#14191c" }; // pixels

/** From m along the lane and to its left. */
export function placeAt({ place, heading }: Landing, along: number, left: number): THREE.Vector2 {
  return new THREE.Vector2(along, left).rotateAround(new THREE.Vector2(), heading).add(new THREE.Vector2(...place));
}

function board(mark: Mark): THREE.Texture {
  const { width, height, margin, mark: size, font, back } = BOARD;
  const canvas = Object.assign(document.createElement("canvas"), { width, height }), context = canvas.getContext("2d")!;
  Object.assign(context, { fillStyle: back, strokeStyle: mark.colour, lineWidth: margin }).fillRect(
    0,
    0,
    width,
    height,
  );
  context.strokeRect(0, 0, width, height);
  Object.assign(context, { fillStyle: "#fff", font, textBaseline: "middle" });
  context.fillText(mark.label, height, height / 2, width - height - 2 * margin);
  context.fillStyle = mark.colour;
  context.setTransform(size, 0, 0, size, (height + margin / 2) / 2, height / 2);
  context.fill(new Path2D(pathOf(mark)));
  return Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace });
}

export class Roadside {
  readonly group = new THREE.Group();

  constructor(private readonly landing: Landing, marks: Mark[], private readonly ground: Ground) {
    const { ends, face, lots } = landing;
    this.cover(
      ends,
      [-LANE_WIDTH / 2, LANE_WIDTH / 2],
      new THREE.MeshLambertMaterial({ ...GRAVEL, transparent: true }),
    );
    for (const [product, start, end, side] of lots) {
      const paint = new THREE.MeshBasicMaterial({ color: marks[product].colour });
      const near = side * face, far = side * (face + LOT_DEPTH);
      for (const left of [near, far]) this.cover([start, end + LINE], [left, left + LINE], paint);
      for (const along of [start, end]) this.cover([along, along + LINE], [near, far], paint);
      this.putUpSign(marks[product], placeAt(landing, (start + end) / 2, far + side * SIGN.behind));
    }
  }

  /** A rectangle that lies on the ground. */
  private cover(along: number[], left: number[], material: THREE.Material): void {
    const [xs, ys] = [along, left].map(([from, to]) => {
      const count = Math.ceil(Math.abs(to - from) / CELL);
      return Array.from({ length: count + 1 }, (_, k) => Math.min(from, to) + Math.abs(to - from) * k / count);
    });
    const position: number[] = [], corners: number[] = [], width = xs.length;
    ys.forEach((y, j) =>
      xs.forEach((x, i) => {
        const at = placeAt(this.landing, x, y), k = j * width + i;
        position.push(at.x, at.y, this.ground.heightAt(at.x, at.y) + LIFT);
        if (i && j) corners.push(k - width - 1, k - width, k, k - width - 1, k, k - 1);
      })
    );
    const geometry = geometryFrom({ position }, corners);
    geometry.computeVertexNormals();
    this.group.add(Object.assign(new THREE.Mesh(geometry, material), { receiveShadow: true }));
  }

  private putUpSign(mark: Mark, { x, y }: THREE.Vector2): void {
    const z = this.ground.heightAt(x, y), length = SIGN.over - SIGN.height / 2;
    const pole = new THREE.CylinderGeometry(SIGN.post, SIGN.post, length).rotateX(Math.PI / 2);
    const post = new THREE.Mesh(
      pole.translate(x, y, z + length / 2),
      new THREE.MeshLambertMaterial({ color: GRAVEL.color }),
    );
    const sign = new THREE.Sprite(new THREE.SpriteMaterial({ map: board(mark), toneMapped: false }));
    sign.position.set(x, y, z + SIGN.over);
    sign.scale.set(SIGN.width, SIGN.height, 1);
    this.group.add(Object.assign(post, { castShadow: true }), sign);
  }
}
