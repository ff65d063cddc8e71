/** Draws things by their parts. Parts of the same shape share a draw call. */

import * as THREE from "three";
import { Flock } from "./flock.ts";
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
  private readonly flocks = new Map<string, Flock<Instance>>();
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
      if (!this.flocks.has(shape)) {
        this.flocks.set(shape, new Flock(this.group, geometryOf(part), this.materialOf(part)));
      }
      const instance = { actor, shape, placing: placingOf(part) }, flock = this.flocks.get(shape)!;
      flock.mesh.castShadow = part.shape !== "plane";
      flock.mesh.userData.boundless = part.shape === "plane";
      flock.add(instance, this.placed(instance), colourOf(part, actor.thing, "link" in actor.thing));
      return instance;
    });
    if (instances) this.instances.set(actor, instances);
  }

  move(actor: Actor): void {
    for (const instance of this.instances.get(actor) ?? []) {
      this.flocks.get(instance.shape)!.move(instance, this.placed(instance));
    }
  }

  remove(actor: Actor): void {
    for (const instance of this.instances.get(actor) ?? []) {
      const flock = this.flocks.get(instance.shape)!;
      flock.remove(instance);
      if (flock.keys.length) continue;
      flock.dispose();
      this.flocks.delete(instance.shape);
    }
    this.instances.delete(actor);
  }

  /** The first surface that a ray meets. */
  pick(ray: THREE.Raycaster): { actor: Actor; point: THREE.Vector3 } | null {
    for (const { mesh } of this.flocks.values()) mesh.boundingSphere = null;
    const [hit] = ray.intersectObjects(this.group.children);
    return hit ? { actor: hit.object.userData.flock.keys[hit.instanceId!].actor, point: hit.point } : null;
  }

  /** Round everything but endless planes. */
  bounds(): THREE.Box3 {
    const box = new THREE.Box3();
    for (const { mesh } of this.flocks.values()) {
      mesh.computeBoundingBox();
      if (!mesh.userData.boundless) box.union(mesh.boundingBox!);
    }
    return box;
  }

  boundsOf(isChosen: (thing: Thing) => boolean): THREE.Box3 {
    const box = new THREE.Box3();
    for (const [actor, instances] of this.instances) {
      for (const instance of isChosen(actor.thing) ? instances : []) {
        const { geometry } = this.flocks.get(instance.shape)!.mesh;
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
