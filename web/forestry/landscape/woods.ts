/** Trees, logs, stumps and loose branches, in five draw calls for each species however many there are. */

import * as THREE from "three";
import { InstanceSet } from "../../core/instances.ts";
import type { Actor, Scenery } from "../../core/stage.ts";
import type { View } from "../../core/view.ts";
import { type Branch, type HarvestScene, lookOf, SPECIES, type Species, type Tree, type Wood } from "../types.ts";
import { branchGeometry, HABITS } from "./cards.ts";
import { crownSets } from "./crowns.ts";
import { foliageOf } from "./foliage.ts";
import { ANY_BEARING, seeded } from "./random.ts";
import { leafMaterial } from "./shading.ts";
import { stemSets } from "./stems.ts";

const ROOTS = -0.35; // m, to which a stem goes on down, so that no gap opens under it on a slope
const LAP = 0.15; // of its diameter, by which a section goes on down, so that no gap opens at a bend
const SWAY = 0.02; // m up and down, for each m from the stem
const NEAR = 0, FAR = 1, OUT_OF_SIGHT = 2; // a standing tree's range, which chooses its sets
const HIGH_DETAIL = { near: 45, far: 380 }, LOW_DETAIL = { near: 25, far: 160 }; // m to the end of each range
const SEED_PER_DBH = 1e6, SEED_PER_HEIGHT = 1e3; // 1/m
const OVERHANG = 1.1; // a loose branch's picture, over its length
// The ranges of the factors on each one's colour:
const STEM_SHADE = [0.9, 1.15] as const;
const CROWN_TINT = { red: [0.85, 1.25], blue: [0.8, 1.1], shade: [0.85, 1.15] } as const;
const BRANCH_TINT = { red: [0.9, 1.3], shade: [0.8, 1.2] } as const;
const RESORT = 5; // m that the focus moves before trees change their detail
const X_AXIS = new THREE.Vector3(1, 0, 0);

interface InstanceSets {
  stems: InstanceSet<Actor>[];
  crowns: InstanceSet<Actor>[];
  branches: InstanceSet<Actor>;
}

/** One copy in a set, and how it sits in its thing's frame. */
type Copy = [InstanceSet<Actor>, THREE.Matrix4];

function stands(tree: Tree): boolean {
  return tree.rooted ?? tree.from === 0;
}

export class Woods implements Scenery {
  private readonly sets = {} as Record<Species, InstanceSets>;
  private readonly copies = new Map<Actor, Copy[]>();
  private readonly ranges = new Map<Actor, number>();
  private readonly limits: typeof HIGH_DETAIL;
  private readonly focus = new THREE.Vector3(Infinity, 0, 0);
  private readonly matrix = new THREE.Matrix4();

  constructor(view: View, scene: HarvestScene) {
    this.limits = view.detailed ? HIGH_DETAIL : LOW_DETAIL;
    for (const species of SPECIES) {
      const foliage = foliageOf(species);
      this.sets[species] = {
        stems: stemSets(view.scene, species, scene.tapers[species]),
        crowns: crownSets(view.scene, species, foliage, view.detailed),
        branches: new InstanceSet(view.scene, branchGeometry(species), leafMaterial(foliage)),
      };
      this.sets[species].branches.mesh.castShadow = false;
    }
  }

  add(actor: Actor): void {
    const look = lookOf(actor);
    if (!look) return;
    this.copies.set(actor, []);
    if (look.kind === "branch") return this.addBranch(actor, look);
    const tree = look.kind === "tree" || look.kind === "section" ? look as Tree : undefined;
    const standing = tree && stands(tree), range = standing ? this.rangeOf(actor) : NEAR;
    if (standing) this.ranges.set(actor, range);
    if (range === OUT_OF_SIGHT) return;
    this.addStem(actor, look, range);
    if (tree && tree.to > tree.crown) this.addCrown(actor, tree, range);
  }

  move(actor: Actor): void {
    for (const [set, placing] of this.copies.get(actor) ?? []) {
      set.move(actor, actor.matrix(this.matrix).multiply(placing));
    }
  }

  remove(actor: Actor): void {
    for (const [set] of this.copies.get(actor) ?? []) set.remove(actor);
    this.copies.delete(actor);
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
    return distance < this.limits.near ? NEAR : distance < this.limits.far ? FAR : OUT_OF_SIGHT;
  }

  private put(
    actor: Actor,
    set: InstanceSet<Actor>,
    placing: THREE.Matrix4,
    colour: THREE.Color,
    extra?: number[],
  ): void {
    set.add(actor, actor.matrix(this.matrix).multiply(placing), colour, extra);
    this.copies.get(actor)!.push([set, placing]);
  }

  private addStem(actor: Actor, wood: Wood, range: number): void {
    const random = seeded(SEED_PER_DBH * wood.dbh + SEED_PER_HEIGHT * wood.height); // the same for a tree's pieces
    const middle = wood.kind === "log" ? (wood.from + wood.to) / 2 : 0;
    const placing = new THREE.Matrix4().makeRotationZ(random(...ANY_BEARING)).setPosition(0, 0, -middle);
    const lower = wood.kind === "section" ? wood.from - LAP * wood.dbh : wood.from || ROOTS;
    const sizes = [lower, wood.to, wood.base, wood.height];
    const shade = new THREE.Color().setScalar(random(...STEM_SHADE));
    this.put(actor, this.sets[wood.species].stems[range], placing, shade, sizes);
  }

  private addCrown(actor: Actor, tree: Tree, range: number): void {
    const habit = HABITS[tree.species], random = seeded(tree.of ?? actor.thing.id);
    const wide = tree.spread / habit.radius, tall = (tree.height - tree.crown) / habit.length;
    const placing = new THREE.Matrix4().makeRotationZ(random(...ANY_BEARING)).scale(
      new THREE.Vector3(wide, wide, tall),
    );
    const { red, blue, shade } = CROWN_TINT;
    const tint = new THREE.Color(random(...red), 1, random(...blue)).multiplyScalar(random(...shade));
    const inCrown = (height: number) => (height - tree.crown) / tall;
    const end = tree.to < tree.height ? tree.to : 2 * tree.height;
    const extra = [inCrown(Math.max(tree.bare, tree.from)), stands(tree) ? SWAY : 0, inCrown(end)];
    this.put(actor, this.sets[tree.species].crowns[range], placing.setPosition(0, 0, tree.crown), tint, extra);
  }

  private addBranch(actor: Actor, branch: Branch): void {
    const span = new THREE.Vector3(...branch.span), random = seeded(actor.thing.id), length = OVERHANG * span.length();
    const turn = new THREE.Quaternion().setFromUnitVectors(X_AXIS, span.normalize());
    const placing = new THREE.Matrix4().compose(new THREE.Vector3(), turn, new THREE.Vector3().setScalar(length));
    const tint = new THREE.Color(random(...BRANCH_TINT.red), 1, 1).multiplyScalar(random(...BRANCH_TINT.shade));
    this.put(actor, this.sets[branch.species].branches, placing, tint);
  }
}
