/** Trees, logs, stumps and loose branches, in five draw calls for each species however many there are. */

import * as THREE from "three";
import { Flock } from "../../core/flock.ts";
import type { Actor, Scenery } from "../../core/stage.ts";
import type { View } from "../../core/view.ts";
import { type Branch, type HarvestScene, lookOf, SPECIES, type Species, type Tree, type Wood } from "../types.ts";
import { branchGeometry, HABITS } from "./cards.ts";
import { crownFlocks } from "./crowns.ts";
import { seeded } from "./random.ts";
import { leafMaterial } from "./shading.ts";
import { stemFlocks } from "./stems.ts";
import { foliageOf } from "./textures.ts";

const ROOTS = -0.35; // m, to which a stem goes on down, so that no gap opens under it on a slope
const SWAY = 0.02;
const RESORT = 5; // m that the focus moves before trees change their detail
const X_AXIS = new THREE.Vector3(1, 0, 0);

interface Flocks {
  stems: Flock<Actor>[];
  crowns: Flock<Actor>[];
  branches: Flock<Actor>;
}

/** One copy in a flock, and how it sits in its thing's frame. */
type Piece = [Flock<Actor>, THREE.Matrix4];

export class Woods implements Scenery {
  private readonly flocks = {} as Record<Species, Flocks>;
  private readonly pieces = new Map<Actor, Piece[]>();
  /** For each standing tree: 0 near, 1 far, or 2 out of sight. */
  private readonly ranges = new Map<Actor, number>();
  private readonly limits: [number, number]; // m
  private readonly focus = new THREE.Vector3(Infinity, 0, 0);
  private readonly matrix = new THREE.Matrix4();

  constructor(view: View, scene: HarvestScene) {
    this.limits = view.detailed ? [45, 380] : [25, 160];
    for (const species of SPECIES) {
      const foliage = foliageOf(species);
      this.flocks[species] = {
        stems: stemFlocks(view.scene, species, scene.tapers[species]),
        crowns: crownFlocks(view.scene, species, foliage, view.detailed),
        branches: new Flock(view.scene, branchGeometry(species), leafMaterial(foliage)),
      };
      this.flocks[species].branches.mesh.castShadow = false;
    }
  }

  add(actor: Actor): void {
    const look = lookOf(actor);
    if (!look) return;
    this.pieces.set(actor, []);
    if (look.kind === "branch") return this.addBranch(actor, look);
    const standing = look.kind === "tree" && look.from === 0, range = standing ? this.rangeOf(actor) : 0;
    if (standing) this.ranges.set(actor, range);
    if (range > 1) return;
    this.addStem(actor, look, range);
    if (look.kind === "tree") this.addCrown(actor, look as Tree, range);
  }

  move(actor: Actor): void {
    for (const [flock, placing] of this.pieces.get(actor) ?? []) {
      flock.move(actor, actor.matrix(this.matrix).multiply(placing));
    }
  }

  remove(actor: Actor): void {
    for (const [flock] of this.pieces.get(actor) ?? []) flock.remove(actor);
    this.pieces.delete(actor);
    this.ranges.delete(actor);
  }

  follow(focus: THREE.Vector3): void {
    if (focus.distanceTo(this.focus) < RESORT) return;
    this.focus.copy(focus);
    for (const [actor, range] of [...this.ranges]) {
      if (this.rangeOf(actor) === range) continue;
      this.remove(actor);
      this.add(actor);
    }
  }

  private rangeOf({ position }: Actor): number {
    const distance = Math.hypot(position.x - this.focus.x, position.y - this.focus.y);
    return distance < this.limits[0] ? 0 : distance < this.limits[1] ? 1 : 2;
  }

  private put(actor: Actor, flock: Flock<Actor>, placing: THREE.Matrix4, colour: THREE.Color, extra?: number[]): void {
    flock.add(actor, actor.matrix(this.matrix).multiply(placing), colour, extra);
    this.pieces.get(actor)!.push([flock, placing]);
  }

  private addStem(actor: Actor, wood: Wood, range: number): void {
    const random = seeded(1e6 * wood.dbh + 1e3 * wood.height); // the same for every piece of one tree
    const middle = wood.kind === "log" ? (wood.from + wood.to) / 2 : 0;
    const placing = new THREE.Matrix4().makeRotationZ(random(0, 7)).setPosition(0, 0, -middle);
    const sizes = [wood.from || ROOTS, wood.to, wood.base, wood.height];
    this.put(
      actor,
      this.flocks[wood.species].stems[range],
      placing,
      new THREE.Color().setScalar(random(0.9, 1.15)),
      sizes,
    );
  }

  private addCrown(actor: Actor, tree: Tree, range: number): void {
    const habit = HABITS[tree.species], random = seeded(actor.thing.id);
    const wide = tree.spread / habit.radius, tall = (tree.height - tree.crown) / habit.length;
    const placing = new THREE.Matrix4().makeRotationZ(random(0, 7)).scale(new THREE.Vector3(wide, wide, tall));
    const tint = new THREE.Color(random(0.85, 1.25), 1, random(0.8, 1.1)).multiplyScalar(random(0.85, 1.15));
    const extra = [(Math.max(tree.bare, tree.from) - tree.crown) / tall, tree.from ? 0 : SWAY];
    this.put(actor, this.flocks[tree.species].crowns[range], placing.setPosition(0, 0, tree.crown), tint, extra);
  }

  private addBranch(actor: Actor, branch: Branch): void {
    const span = new THREE.Vector3(...branch.span), random = seeded(actor.thing.id), length = 1.1 * span.length();
    const turn = new THREE.Quaternion().setFromUnitVectors(X_AXIS, span.normalize());
    const placing = new THREE.Matrix4().compose(new THREE.Vector3(), turn, new THREE.Vector3().setScalar(length));
    const tint = new THREE.Color(random(0.9, 1.3), 1, 1).multiplyScalar(random(0.8, 1.2));
    this.put(actor, this.flocks[branch.species].branches, placing, tint);
  }
}
