/** What an instructor has put up in the forest: ribbons on trees to cut, gates, crane targets and a felling arrow. */

import * as THREE from "three";
import type { Actor } from "../../core/stage.ts";
import type { Ground } from "../landscape/ground.ts";
import { lookOf, type SignsScene, type Status, type Wood } from "../types.ts";
import { CraneTarget, YELLOW } from "./crane_target.ts";
import { ribbonGeometry } from "./marker.ts";

export const ORANGE = "#ff7a1a", BLUE = "#4db8ff";
// In m, but a ribbon's radii are in diameters of its tree.
const RIBBON = { height: 1.5, width: 0.3, top: 0.56, bottom: 0.58, sides: 12 };
const POST = { radius: 0.07, length: 2.4, middle: 1.1, sides: 8, laterOpacity: 0.8 };
const ARROW = { halfOutline: [[0.6, 0.12], [4, 0.12], [4, 0.5], [5, 0]], lift: 0.1, opacity: 0.8 };
const HALF_MACHINE = 1.5; // m, which a gate's posts leave room for

function upright({ radius, sides }: typeof POST, length: number): THREE.BufferGeometry {
  return new THREE.CylinderGeometry(radius, radius, length, sides).rotateX(Math.PI / 2);
}

function paint(color: string, opacity = 1): THREE.MeshBasicMaterial {
  return new THREE.MeshBasicMaterial({ color, opacity, transparent: opacity < 1, side: THREE.DoubleSide });
}

export class Signs {
  private readonly ribbons: THREE.InstancedMesh;
  private readonly gates: THREE.Group[];
  private readonly target: CraneTarget;
  private readonly arrow: THREE.Mesh;
  private readonly next = paint(YELLOW);
  private readonly later = paint(BLUE, POST.laterOpacity);
  /** The marked trees that still stand, and the places still to be visited: for the map. */
  standing: Actor[] = [];
  places: number[][] = [];

  constructor(parent: THREE.Object3D, private readonly ground: Ground, private readonly marks: SignsScene) {
    this.ribbons = new THREE.InstancedMesh(ribbonGeometry(RIBBON), paint(ORANGE), marks.trees.length);
    this.ribbons.frustumCulled = false;
    this.gates = marks.gates.map((_, k) => this.makeGate(k));
    this.target = new CraneTarget(parent, ground, marks.target_radius);
    const outline = [...ARROW.halfOutline, ...ARROW.halfOutline.map(([x, y]) => [x, -y]).reverse()];
    const shape = new THREE.Shape(outline.map(([x, y]) => new THREE.Vector2(x, y)));
    this.arrow = new THREE.Mesh(new THREE.ShapeGeometry(shape), paint(YELLOW, ARROW.opacity));
    (this.arrow.material as THREE.Material).depthTest = false;
    this.arrow.rotation.z = marks.direction ?? 0;
    parent.add(this.ribbons, ...this.gates, this.arrow);
  }

  /** The arrow starts at `tree`, or else under the head. */
  update({ exercise }: Status, actors: Map<number, Actor>, tree: Actor | undefined, head: Actor, pillar: Actor): void {
    const { marks, ground } = this, passed = exercise?.gates ?? 0, target = marks.targets[exercise?.targets ?? 0];
    this.showRibbons(actors);
    this.gates.forEach((gate, k) => {
      gate.visible = k >= passed;
      for (const post of gate.children) (post as THREE.Mesh).material = k === passed ? this.next : this.later;
    });
    this.target.update(target, head.position, pillar.position);
    this.places = [...marks.gates.slice(passed), ...target ? [target] : []];
    const { x, y } = (tree ?? head).position;
    this.arrow.visible = marks.direction !== null;
    this.arrow.position.set(x, y, ground.heightAt(x, y) + ARROW.lift);
  }

  private showRibbons(actors: Map<number, Actor>): void {
    const trees = this.marks.trees.map((id) => actors.get(id));
    const standing = trees.filter((tree): tree is Actor => !!tree && !(lookOf(tree) as Wood).from);
    if (standing.length !== this.standing.length || standing[0] !== this.standing[0]) {
      standing.forEach((tree, k) => {
        const { dbh } = lookOf(tree) as Wood, place = new THREE.Matrix4().makeScale(dbh, dbh, 1);
        this.ribbons.setMatrixAt(k, place.setPosition(tree.point(0, 0, RIBBON.height)));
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
      const post = new THREE.Mesh(upright(POST, POST.length), this.later);
      const east = x - aside * Math.sin(heading), north = y + aside * Math.cos(heading);
      post.position.set(east, north, this.ground.heightAt(east, north) + POST.middle);
      gate.add(post);
    }
    return gate;
  }
}
