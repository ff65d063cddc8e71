/** Marks in the forest: a ribbon on the tree that the hints are about, and a ring on the ground under the head. */

import * as THREE from "three";
import type { Actor } from "../../core/stage.ts";
import type { Ground } from "../landscape/ground.ts";
import { lookOf, type Wood } from "../types.ts";

export const PINK = "#ff4d9d";
// In m, but a ribbon's radii are in diameters of its tree.
const RIBBON = { height: 1.9, width: 0.16, top: 0.55, bottom: 0.56, sides: 16 };
const ARROW = { over: 0.5, bob: 0.06, radius: 0.16, length: 0.34, sides: 12, opacity: 0.85 };
const RING = { ahead: 0.45, lift: 0.03, inner: 0.3, outer: 0.34, sides: 32, opacity: 0.45 };
const BOBBING = 250; // ms for each radian

/** A band round a stem whose diameter is 1. */
export function ribbonGeometry({ top, bottom, width, sides }: typeof RIBBON): THREE.BufferGeometry {
  return new THREE.CylinderGeometry(top, bottom, width, sides, 1, true).rotateX(Math.PI / 2);
}

/** It points down. */
export function arrowGeometry(): THREE.BufferGeometry {
  return new THREE.ConeGeometry(ARROW.radius, ARROW.length, ARROW.sides).rotateX(-Math.PI / 2);
}

/** Paint that nothing hides. */
export function overlayMaterial(color: string, opacity: number): THREE.Material {
  return new THREE.MeshBasicMaterial({ color, opacity, transparent: true, depthTest: false, side: THREE.DoubleSide });
}

export class Marker {
  private readonly ribbon: THREE.Mesh;
  private readonly arrow: THREE.Mesh;
  private readonly plumb: THREE.Mesh;

  constructor(parent: THREE.Object3D, private readonly ground: Ground) {
    const ring = new THREE.RingGeometry(RING.inner, RING.outer, RING.sides);
    this.ribbon = new THREE.Mesh(ribbonGeometry(RIBBON), new THREE.MeshBasicMaterial({ color: PINK }));
    this.arrow = new THREE.Mesh(arrowGeometry(), overlayMaterial(PINK, ARROW.opacity));
    this.plumb = new THREE.Mesh(ring, overlayMaterial("white", RING.opacity));
    parent.add(this.ribbon, this.arrow, this.plumb);
  }

  update(tree: Actor | undefined, head: Actor): void {
    this.ribbon.visible = this.arrow.visible = this.plumb.visible = !!tree;
    if (!tree) return;
    const { dbh } = lookOf(tree) as Wood, { x, y } = head.point(RING.ahead, 0, 0);
    tree.point(0, 0, RIBBON.height, this.ribbon.position);
    this.ribbon.scale.set(dbh, dbh, 1);
    tree.point(
      0,
      0,
      RIBBON.height + ARROW.over + ARROW.bob * Math.sin(performance.now() / BOBBING),
      this.arrow.position,
    );
    this.plumb.position.set(x, y, this.ground.heightAt(x, y) + RING.lift);
  }
}
