/** Draws things by their parts. Parts of the same shape share a draw call. */

import * as THREE from "three";
import { InstanceSet } from "./instances.ts";
import { geometryOf, placingOf } from "./shapes.ts";
import type { Actor, Scenery } from "./stage.ts";
import type { Part, Thing } from "./wire.ts";

const LOOSE = [0xd98a3d, 0x4f86b8, 0x6aa36f, 0xc65f55, 0xd9b84a, 0x8b75b5], FIXED = 0x9aa3ab, LINK = 0xc3c8ce;
const ROUGHNESS = 0.55;

interface Instance {
  actor: Actor;
  shape: string;
  placing: THREE.Matrix4;
}

function colourOf(part: Part, thing: Thing, isLink: boolean): THREE.Color {
  if (part.colours) return new THREE.Color(1, 1, 1);
  if (!part.colour) return new THREE.Color(thing.static ? FIXED : isLink ? LINK : LOOSE[thing.id % LOOSE.length]);
  return new THREE.Color().setRGB(part.colour[0], part.colour[1], part.colour[2], THREE.SRGBColorSpace);
}

function opacityOf({ colour }: Part): number {
  return colour?.[3] ?? 1;
}

export function plainMaterial(part: Part): THREE.Material {
  const opacity = opacityOf(part);
  return new THREE.MeshStandardMaterial({
    roughness: ROUGHNESS,
    vertexColors: !!part.colours,
    side: part.shape === "mesh" || part.shape === "revolution" ? THREE.DoubleSide : THREE.FrontSide,
    transparent: opacity < 1,
    opacity,
  });
}

export class Solids implements Scenery {
  readonly group = new THREE.Group();
  private readonly sets = new Map<string, InstanceSet<Instance>>();
  private readonly instances = new Map<Actor, Instance[]>();
  private readonly matrix = new THREE.Matrix4();

  constructor(
    private readonly partsOf: (thing: Thing) => Part[] | undefined,
    private readonly materialOf = plainMaterial,
  ) {}

  add(actor: Actor): void {
    const instances = this.partsOf(actor.thing)?.map((part) => {
      const { position: _position, rotation: _rotation, colour: _colour, ...rest } = part;
      const shape = JSON.stringify({ ...rest, name: null, opacity: opacityOf(part) });
      if (!this.sets.has(shape)) {
        this.sets.set(shape, new InstanceSet(this.group, geometryOf(part), this.materialOf(part)));
      }
      const instance = { actor, shape, placing: placingOf(part) }, set = this.sets.get(shape)!;
      set.mesh.castShadow = part.shape !== "plane";
      set.mesh.userData.boundless = part.shape === "plane";
      set.add(instance, this.placed(instance), colourOf(part, actor.thing, "link" in actor.thing));
      return instance;
    });
    if (instances) this.instances.set(actor, instances);
  }

  move(actor: Actor): void {
    for (const instance of this.instances.get(actor) ?? []) {
      this.sets.get(instance.shape)!.move(instance, this.placed(instance));
    }
  }

  remove(actor: Actor): void {
    for (const instance of this.instances.get(actor) ?? []) {
      const set = this.sets.get(instance.shape)!;
      set.remove(instance);
      if (set.keys.length) continue;
      set.dispose();
      this.sets.delete(instance.shape);
    }
    this.instances.delete(actor);
  }

  /** The first surface that a ray meets. */
  pick(ray: THREE.Raycaster): { actor: Actor; point: THREE.Vector3 } | null {
    for (const { mesh } of this.sets.values()) mesh.boundingSphere = null;
    const [hit] = ray.intersectObjects(this.group.children);
    return hit ? { actor: hit.object.userData.instances.keys[hit.instanceId!].actor, point: hit.point } : null;
  }

  /** Round everything but endless planes. */
  bounds(): THREE.Box3 {
    const box = new THREE.Box3();
    for (const { mesh } of this.sets.values()) {
      mesh.computeBoundingBox();
      if (!mesh.userData.boundless) box.union(mesh.boundingBox!);
    }
    return box;
  }

  boundsOf(isChosen: (thing: Thing) => boolean): THREE.Box3 {
    const box = new THREE.Box3();
    for (const [actor, instances] of this.instances) {
      for (const instance of isChosen(actor.thing) ? instances : []) {
        const { geometry } = this.sets.get(instance.shape)!.mesh;
        geometry.computeBoundingBox();
        box.union(geometry.boundingBox!.clone().applyMatrix4(this.placed(instance)));
      }
    }
    return box;
  }

  private placed(instance: Instance): THREE.Matrix4 {
    return instance.actor.matrix(this.matrix).multiply(instance.placing);
  }
}
