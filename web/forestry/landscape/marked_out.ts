/** What the planner has marked out, as tape on the ground: the roads' middles, the boundary and the avoided areas. */

import * as THREE from "three";
import { geometryFrom } from "../../core/shapes.ts";
import type { Line, Plan } from "../types.ts";
import type { Ground } from "./ground.ts";

export const PLAN_COLOURS = { roads: "#f2e9c9", boundary: "#ff3b30", avoid: "#38a3ff" };
const LIFT = 0.06, STRIDE = 1; // m over the ground, and between the points of a tape
const WIDTHS = { roads: 0.14, boundary: 0.25, avoid: 0.25 }; // m
const STAKE = { every: 5, height: 1.3, radius: 0.04 }; // strides, and m

/** With a point about every stride. */
function evenly(line: Line): THREE.Vector2[] {
  const corners = line.map(([x, y]) => new THREE.Vector2(x, y));
  return corners.slice(1).flatMap((end, k) => {
    const count = Math.max(Math.round(end.distanceTo(corners[k]) / STRIDE), 1);
    return Array.from({ length: count }, (_, step) => corners[k].clone().lerp(end, step / count));
  }).concat(corners.slice(-1));
}

export class MarkedOut {
  readonly group = new THREE.Group();

  constructor(plan: Plan, private readonly ground: Ground) {
    for (const kind of ["roads", "boundary", "avoid"] as const) {
      const paint = new THREE.MeshBasicMaterial({ color: PLAN_COLOURS[kind], side: THREE.DoubleSide });
      const lines = plan[kind].map(evenly);
      this.group.add(new THREE.Mesh(this.tapes(lines, WIDTHS[kind], kind === "roads"), paint));
      if (kind !== "roads") this.stakeOut(lines.flat().filter((_, k) => k % STAKE.every === 0), paint);
    }
  }

  private tapes(lines: THREE.Vector2[][], width: number, isDashed: boolean): THREE.BufferGeometry {
    const position: number[] = [], corners: number[] = [];
    for (const line of lines) {
      for (let k = 1; k < line.length; k += isDashed ? 2 : 1) {
        const along = line[k].clone().sub(line[k - 1]).setLength(width / 2), first = position.length / 3;
        for (const { x, y } of [line[k - 1], line[k]]) {
          for (const side of [-1, 1]) {
            const east = x - side * along.y, north = y + side * along.x;
            position.push(east, north, this.ground.heightAt(east, north) + LIFT);
          }
        }
        corners.push(first, first + 2, first + 3, first, first + 3, first + 1);
      }
    }
    return geometryFrom({ position }, corners);
  }

  private stakeOut(places: THREE.Vector2[], paint: THREE.Material): void {
    const stake = new THREE.CylinderGeometry(STAKE.radius, STAKE.radius, STAKE.height).rotateX(Math.PI / 2);
    const stakes = new THREE.InstancedMesh(stake, paint, places.length), pose = new THREE.Matrix4();
    places.forEach(({ x, y }, k) =>
      stakes.setMatrixAt(k, pose.makeTranslation(x, y, this.ground.heightAt(x, y) + STAKE.height / 2))
    );
    this.group.add(stakes);
  }
}
