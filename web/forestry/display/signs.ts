/** What an instructor has put up in the forest: ribbons on trees to cut, gates, crane targets and a felling arrow. */

import * as THREE from "three";
import type { Actor } from "../../core/stage.ts";
import type { Ground } from "../landscape/ground.ts";
import { lookOf, type Marks, type Status, type Wood } from "../types.ts";

export const ORANGE = "#ff7a1a", YELLOW = "#ffe23d";
const RIBBON_HEIGHT = 1.5; // m
const HALF_MACHINE = 1.5; // m, which a gate's posts leave room for
const ARROW_LENGTH = 5; // m

function paint(color: string, opacity = 1): THREE.MeshBasicMaterial {
  return new THREE.MeshBasicMaterial({ color, opacity, transparent: opacity < 1, side: THREE.DoubleSide });
}

export class Signs {
  private readonly ribbons: THREE.InstancedMesh;
  private readonly gates: THREE.Group[];
  private readonly ball: THREE.Mesh;
  private readonly plumb: THREE.Mesh;
  private readonly arrow: THREE.Mesh;
  private readonly next = paint(YELLOW);
  private readonly later = paint("#4db8ff", 0.8);
  /** The marked trees that still stand, and the places still to be visited: for the map. */
  standing: Actor[] = [];
  places: number[][] = [];

  constructor(parent: THREE.Object3D, private readonly ground: Ground, private readonly marks: Marks) {
    const band = new THREE.CylinderGeometry(0.56, 0.58, 0.3, 12, 1, true).rotateX(Math.PI / 2);
    this.ribbons = new THREE.InstancedMesh(band, paint(ORANGE), marks.trees.length);
    this.ribbons.frustumCulled = false;
    this.gates = marks.gates.map((_, k) => this.makeGate(k));
    this.ball = new THREE.Mesh(new THREE.SphereGeometry(marks.target_radius, 24, 16), paint(YELLOW, 0.55));
    const line = new THREE.CylinderGeometry(0.015, 0.015, 1, 6).rotateX(Math.PI / 2).translate(0, 0, -0.5);
    this.plumb = new THREE.Mesh(line, this.next);
    const outline = [[0.6, 0.12], [ARROW_LENGTH - 1, 0.12], [ARROW_LENGTH - 1, 0.5], [ARROW_LENGTH, 0]];
    const corners = [...outline, ...outline.map(([x, y]) => [x, -y]).reverse()].map(([x, y]) =>
      new THREE.Vector2(x, y)
    );
    this.arrow = new THREE.Mesh(new THREE.ShapeGeometry(new THREE.Shape(corners)), paint(YELLOW, 0.8));
    (this.arrow.material as THREE.Material).depthTest = false;
    this.arrow.rotation.z = marks.direction ?? 0;
    parent.add(this.ribbons, ...this.gates, this.ball, this.plumb, this.arrow);
  }

  /** The arrow starts at `tree`, or else under the head. */
  update({ exercise }: Status, actors: Map<number, Actor>, tree: Actor | undefined, head: Actor): void {
    const { marks, ground } = this, passed = exercise?.gates ?? 0, target = marks.targets[exercise?.targets ?? 0];
    this.showRibbons(actors);
    this.gates.forEach((gate, k) => {
      gate.visible = k >= passed;
      for (const post of gate.children) (post as THREE.Mesh).material = k === passed ? this.next : this.later;
    });
    this.ball.visible = this.plumb.visible = !!target;
    if (target) {
      this.plumb.position.copy(this.ball.position.set(...target));
      this.plumb.scale.z = target[2] - ground.heightAt(target[0], target[1]);
    }
    this.places = [...marks.gates.slice(passed), ...target ? [target] : []];
    const { x, y } = (tree ?? head).position;
    this.arrow.visible = marks.direction !== null;
    this.arrow.position.set(x, y, ground.heightAt(x, y) + 0.1);
  }

  private showRibbons(actors: Map<number, Actor>): void {
    const trees = this.marks.trees.map((id) => actors.get(id));
    const standing = trees.filter((tree): tree is Actor => !!tree && !(lookOf(tree) as Wood).from);
    if (standing.length !== this.standing.length || standing[0] !== this.standing[0]) {
      standing.forEach((tree, k) => {
        const { dbh } = lookOf(tree) as Wood, place = new THREE.Matrix4().makeScale(dbh, dbh, 1);
        this.ribbons.setMatrixAt(k, place.setPosition(tree.point(0, 0, RIBBON_HEIGHT)));
      });
      this.ribbons.instanceMatrix.needsUpdate = true;
    }
    this.standing = standing;
    this.ribbons.count = standing.length;
  }

  /** Two posts, square to the way from the gate before to the one after. */
  private makeGate(index: number): THREE.Group {
    const { gates, gate_radius } = this.marks, [x, y] = gates[index];
    const before = gates[index - 1] ?? gates[index], after = gates[index + 1] ?? gates[index];
    const heading = Math.atan2(after[1] - before[1], after[0] - before[0]), gate = new THREE.Group();
    for (const aside of [gate_radius + HALF_MACHINE, -gate_radius - HALF_MACHINE]) {
      const post = new THREE.Mesh(new THREE.CylinderGeometry(0.07, 0.07, 2.4, 8).rotateX(Math.PI / 2), this.later);
      const east = x - aside * Math.sin(heading), north = y + aside * Math.cos(heading);
      post.position.set(east, north, this.ground.heightAt(east, north) + 1.1);
      gate.add(post);
    }
    return gate;
  }
}
