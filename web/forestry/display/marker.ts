/** Marks in the forest: a ribbon on the tree that the hints are about, and a ring on the ground under the head. */

import * as THREE from "three";
import type { Actor } from "../../core/stage.ts";
import type { Ground } from "../landscape/ground.ts";
import { lookOf, type Wood } from "../types.ts";

const RIBBON_HEIGHT = 1.9; // m

export class Marker {
  private readonly ribbon: THREE.Mesh;
  private readonly arrow: THREE.Mesh;
  private readonly plumb: THREE.Mesh;

  constructor(parent: THREE.Object3D, private readonly ground: Ground) {
    const bright = new THREE.MeshBasicMaterial({ color: 0xff4d9d });
    const overAll = (color: number, opacity: number) =>
      new THREE.MeshBasicMaterial({ color, opacity, transparent: true, depthTest: false, side: THREE.DoubleSide });
    this.ribbon = new THREE.Mesh(
      new THREE.CylinderGeometry(0.55, 0.56, 0.16, 16, 1, true).rotateX(Math.PI / 2),
      bright,
    );
    this.arrow = new THREE.Mesh(new THREE.ConeGeometry(0.16, 0.34, 12).rotateX(-Math.PI / 2), overAll(0xff4d9d, 0.85));
    this.plumb = new THREE.Mesh(new THREE.RingGeometry(0.3, 0.34, 32), overAll(0xffffff, 0.45));
    parent.add(this.ribbon, this.arrow, this.plumb);
  }

  update(tree: Actor | undefined, head: Actor): void {
    this.ribbon.visible = this.arrow.visible = this.plumb.visible = !!tree;
    if (!tree) return;
    const { dbh } = lookOf(tree) as Wood, { x, y } = head.point(0.45, 0, 0);
    tree.point(0, 0, RIBBON_HEIGHT, this.ribbon.position);
    this.ribbon.scale.set(dbh, dbh, 1);
    tree.point(0, 0, RIBBON_HEIGHT + 0.5 + 0.06 * Math.sin(performance.now() / 250), this.arrow.position);
    this.plumb.position.set(x, y, this.ground.heightAt(x, y) + 0.03);
  }
}
