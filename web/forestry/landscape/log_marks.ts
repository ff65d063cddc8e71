/** Paint on both ends of every log: its product's shape on the sawn face, and a band that shows from the side. */

import * as THREE from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { InstanceSet } from "../../core/instances.ts";
import type { Actor, Scenery } from "../../core/stage.ts";
import { type Mark, SHAPES } from "../products.ts";
import { type HarvestScene, lookOf, type Wood } from "../types.ts";
import { patched } from "./shading.ts";

const FACE = { size: 0.72, proud: 0.004 }; // of the radius, and m
const BAND = { radius: 1.05, width: 0.07, from: 0.05, sides: 12 }; // of the radius, and m
const LIT = 0.4, GLOW = 1.1; // of its colour, and of that: so that paint can be told in the sun and in the shade

interface End {
  set: InstanceSet<End>;
  placing: THREE.Matrix4;
}

/** For a radius of 1, on an end that faces +z. */
function paintOf(shape: number[][]): THREE.BufferGeometry {
  const outline = new THREE.Shape(shape.map(([x, y]) => new THREE.Vector2(x, y).multiplyScalar(FACE.size)));
  const band = new THREE.CylinderGeometry(BAND.radius, BAND.radius, BAND.width, BAND.sides, 1, true);
  band.rotateX(Math.PI / 2).translate(0, 0, -BAND.from - BAND.width / 2);
  return mergeGeometries([new THREE.ShapeGeometry(outline).translate(0, 0, FACE.proud), band]);
}

export class LogMarks implements Scenery {
  /** How many logs there are of each product. */
  readonly counts: number[];
  private readonly sets: InstanceSet<End>[];
  private readonly ends = new Map<Actor, End[]>();
  private readonly matrix = new THREE.Matrix4();

  constructor(parent: THREE.Object3D, private readonly scene: HarvestScene, private readonly marks: Mark[]) {
    const grey = (level: number) => new THREE.Color().setScalar(level);
    const material = patched(new THREE.MeshLambertMaterial({ color: grey(LIT), emissive: grey(GLOW) }), {
      after: { emissivemap_fragment: "totalEmissiveRadiance *= diffuseColor.rgb;" },
    });
    this.counts = marks.map(() => 0);
    this.sets = SHAPES.map((shape) => new InstanceSet(parent, paintOf(shape), material));
    for (const { mesh } of this.sets) mesh.castShadow = false;
  }

  add(actor: Actor): void {
    const log = lookOf(actor) as Wood | undefined, mark = this.marks[log?.product ?? -1];
    if (!log || !mark) return;
    const set = this.sets[mark.shape], half = (log.to - log.from) / 2;
    const ends = [1, -1].map((way) => {
      const radius = this.radiusAt(log, way > 0 ? log.to : log.from);
      return { set, placing: new THREE.Matrix4().makeScale(radius, way * radius, way).setPosition(0, 0, way * half) };
    });
    for (const end of ends) {
      set.add(end, actor.matrix(this.matrix).multiply(end.placing), new THREE.Color(mark.colour));
    }
    this.ends.set(actor, ends);
    this.counts[log.product!]++;
  }

  move(actor: Actor): void {
    for (const end of this.ends.get(actor) ?? []) end.set.move(end, actor.matrix(this.matrix).multiply(end.placing));
  }

  remove(actor: Actor): void {
    for (const end of this.ends.get(actor) ?? []) end.set.remove(end);
    if (this.ends.delete(actor)) this.counts[(lookOf(actor) as Wood).product!]--;
  }

  private radiusAt({ species, base, height }: Wood, level: number): number {
    const taper = this.scene.tapers[species], at = level / height * (taper.length - 1), k = Math.floor(at);
    return base / 2 * THREE.MathUtils.lerp(taper[k] ?? 0, taper[k + 1] ?? 0, at - k);
  }
}
