/** Stones and old stumps, in one draw call each. */

import * as THREE from "three";
import { InstanceSet } from "../../core/instances.ts";
import type { Actor, Scenery } from "../../core/stage.ts";
import type { View } from "../../core/view.ts";
import { ANY_BEARING, seeded } from "./random.ts";

const ROOTS = 0.35; // m, by which a stump goes on down
const ROUGHNESS = 0.07; // of the radius
const SHADE = [0.75, 1.15] as const;
const MOSS = new THREE.Color(0x66733f), GRANITE = new THREE.Color(0x93908a), ROTTEN = new THREE.Color(0x6b5a48);

interface Obstacle {
  kind: "stone" | "old stump";
  radius: number;
  height: number;
}

/** Each corner is moved a little, by its place alone so that the faces still meet. Moss grows on what faces up. */
function weathered(geometry: THREE.BufferGeometry, bare: THREE.Color): THREE.BufferGeometry {
  const { position, normal } = geometry.attributes, corner = new THREE.Vector3(), colours: number[] = [];
  for (let k = 0; k < position.count; k++) {
    const { x, y, z } = corner.fromBufferAttribute(position, k), wave = Math.sin(9 * x + 5 * z) * Math.cos(7 * y - z);
    position.setXYZ(k, ...corner.multiplyScalar(1 + ROUGHNESS * wave).toArray());
    colours.push(...bare.clone().lerp(MOSS, THREE.MathUtils.clamp(normal.getZ(k) - 0.5 + wave, 0, 1)).toArray());
  }
  return geometry.setAttribute("color", new THREE.Float32BufferAttribute(colours, 3));
}

export class Obstacles implements Scenery {
  private readonly sets: Record<Obstacle["kind"], InstanceSet<Actor>>;

  constructor(view: View) {
    const material = new THREE.MeshLambertMaterial({ vertexColors: true, flatShading: true });
    const stump = new THREE.CylinderGeometry(0.95, 1.3, 1, 9).rotateX(Math.PI / 2).translate(0, 0, -0.5);
    this.sets = {
      "stone": new InstanceSet(view.scene, weathered(new THREE.IcosahedronGeometry(1, 1), GRANITE), material),
      "old stump": new InstanceSet(view.scene, weathered(stump, ROTTEN), material),
    };
  }

  add(actor: Actor): void {
    const look = actor.thing.obstacle as Obstacle | undefined;
    if (!look) return;
    const { kind, radius, height } = look, random = seeded(actor.thing.id), isStone = kind === "stone";
    const placing = new THREE.Matrix4().makeRotationZ(random(...ANY_BEARING));
    placing.scale(new THREE.Vector3(radius, radius, isStone ? radius : height + ROOTS));
    placing.setPosition(0, 0, isStone ? height - radius : height);
    const shade = new THREE.Color().setScalar(random(...SHADE));
    this.sets[kind].add(actor, actor.matrix(new THREE.Matrix4()).multiply(placing), shade);
  }

  move(): void {}

  remove(actor: Actor): void {
    for (const set of Object.values(this.sets)) set.remove(actor);
  }
}
