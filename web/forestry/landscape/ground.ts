/** The ground: exact near the machine, and ever coarser out to the horizon. */

import * as THREE from "three";
import { HeightField } from "../../core/shapes.ts";
import type { View } from "../../core/view.ts";
import type { Part } from "../../core/wire.ts";
import { patched } from "./shading.ts";
import { litter, moss } from "./textures.ts";

const FINE_CELLS = 48; // on each side of the middle
const FINEST = 0.4; // m
const HORIZON = 700; // m

const MOTTLING = `
vec2 slanted = mat2(0.8, 0.6, -0.6, 0.8) * place;
float broad = texture2D(map, slanted / 83.0).g, fine = texture2D(map, place / 17.0).g;
float bare = smoothstep(0.095, 0.155, 0.6 * broad + 0.4 * fine + 0.012 * sin(0.31 * slanted.x + 2.0 * sin(0.23 * slanted.y)));
vec3 cover = mix(texture2D(litter, slanted / 2.3).rgb, texture2D(map, place / 2.9).rgb, bare);
diffuseColor.rgb *= cover * (0.62 + 2.2 * fine);`;

export class Ground {
  readonly bounds: THREE.Box2;
  private readonly field: HeightField;
  private readonly mesh: THREE.Mesh;
  private readonly middle = new THREE.Vector2(Infinity, Infinity);

  constructor(view: View, part: Part) {
    const field = this.field = new HeightField(part), [x, y, z] = part.position!;
    const size = new THREE.Vector2(field.columns - 1, field.rows - 1).multiplyScalar(field.cell);
    this.bounds = new THREE.Box2(new THREE.Vector2(x, y), size.add({ x, y }));
    const textures = [moss(), litter()];
    for (const texture of textures) texture.anisotropy = view.detailed ? 8 : 1;
    const material = patched(new THREE.MeshLambertMaterial({ map: textures[0] }), {
      uniforms: { litter: { value: textures[1] } },
      shared: "varying vec2 place; uniform sampler2D litter;",
      after: { begin_vertex: "place = position.xy;" },
      instead: { map_fragment: MOTTLING },
    });
    this.mesh = Object.assign(new THREE.Mesh(undefined, material), { receiveShadow: true, renderOrder: 0.5 });
    this.mesh.position.set(x, y, z);
    view.scene.add(this.mesh);
  }

  heightAt(x: number, y: number): number {
    return this.field.at(x - this.bounds.min.x, y - this.bounds.min.y);
  }

  follow(focus: THREE.Vector3): void {
    const cell = this.field.cell * Math.ceil(FINEST / this.field.cell);
    const wanted = new THREE.Vector2(focus.x, focus.y).sub(this.bounds.min);
    if (wanted.distanceTo(this.middle) < cell * FINE_CELLS / 4) return;
    this.middle.copy(wanted.divideScalar(cell).round().multiplyScalar(cell));
    const offsets = [0];
    for (let k = 1; offsets[0] > -HORIZON; k++) {
      const next = offsets.at(-1)! + cell * Math.ceil(1.07 ** Math.max(k - FINE_CELLS, 0));
      offsets.push(next);
      offsets.unshift(-next);
    }
    this.mesh.geometry.dispose();
    this.mesh.geometry = this.field.surface(
      offsets.map((d) => this.middle.x + d),
      offsets.map((d) => this.middle.y + d),
    );
  }
}
