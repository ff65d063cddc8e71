/** The ground: exact near the machine, and ever coarser out to the horizon. */

import * as THREE from "three";
import { HeightField } from "../../core/shapes.ts";
import { LAYERS, type View } from "../../core/view.ts";
import type { Part } from "../../core/wire.ts";
import type { Soil } from "../types.ts";
import { patched } from "./shading.ts";
import { RUT_SHADING, Ruts } from "./ruts.ts";
import { floorOf, LITTER, MOSS } from "./textures.ts";
import { WET_SHADING, WET_UNIFORMS, Wetness } from "./wetness.ts";

const FINE_CELLS = 48; // on each side of the middle
const FINEST = 0.4; // m
const HORIZON = 700; // m
const COARSENING = 1.07; // from each cell to the next, beyond the fine ones
const RECENTRE = FINE_CELLS / 4; // cells that the focus moves before the ground is laid again
const ANISOTROPY = 8; // in high detail

// The moss's own green, much enlarged, serves as noise. Tiles are turned against each other, to hide their repeating.
const MOTTLING = `
const mat2 SLANT = mat2(0.8, 0.6, -0.6, 0.8);
const float BROAD_TILE = 83.0, FINE_TILE = 17.0, LITTER_TILE = 2.3, MOSS_TILE = 2.9; // m
const float BROAD = 0.6, FINE = 0.4, WAVE = 0.012; // weights in the noise
const vec2 WAVES = vec2(0.31, 0.23); // rad/m
const float MEANDER = 2.0; // rad
const float ALL_LITTER = 0.095, ALL_MOSS = 0.155; // noise
const float DARKEST = 0.62, DAPPLING = 2.2;
vec2 slanted = SLANT * place;
float broad = texture2D(map, slanted / BROAD_TILE).g, fine = texture2D(map, place / FINE_TILE).g;
float wave = sin(WAVES.x * slanted.x + MEANDER * sin(WAVES.y * slanted.y));
float mossy = smoothstep(ALL_LITTER, ALL_MOSS, BROAD * broad + FINE * fine + WAVE * wave);
vec3 cover = mix(texture2D(litter, slanted / LITTER_TILE).rgb, texture2D(map, place / MOSS_TILE).rgb, mossy);
diffuseColor.rgb *= cover * (DARKEST + DAPPLING * fine);`;

// Hummocks and hollows of about a metre are only lit as such: the wheels and the saw meet the terrain itself.
const RELIEF = `
const vec2 SWELLS[3] = vec2[3](vec2(2.3, 0.9), vec2(-1.4, 3.1), vec2(4.3, -3.7)); // rad/m
const vec2 BEND = vec2(0.43, 2.4); // of a swell's pace, and rad: how its crest winds
const float STEEPEST = 0.3, WANDER = 38.0, HOLLOWS = 0.09; // a slope, rad for each unit of noise, and a shade
const vec2 FLATTENING = vec2(25.0, 90.0); // m away
vec2 slope = vec2(0.0);
float bumpy = 1.0 - smoothstep(FLATTENING.x, FLATTENING.y, length(vViewPosition));
for (int k = 0; k < 3; k++) {
  vec2 swell = SWELLS[k];
  float phase = dot(swell, place) + BEND.y * sin(BEND.x * dot(swell.yx, place * vec2(1.0, -1.0)) + wave) + WANDER * broad;
  slope += normalize(swell) * cos(phase);
  diffuseColor.rgb *= 1.0 + HOLLOWS * bumpy * sin(phase);
}
normal = normalize(normal - STEEPEST * bumpy * (viewMatrix * vec4(slope, 0.0, 0.0)).xyz);`;

// Far ground takes the colour of the forest that the sky has on its horizon, so that no pale band lies between.
const INTO_FOREST = `
const vec3 FOREST = vec3(0.3, 0.38, 0.34);
const vec2 MERGING = vec2(60.0, 160.0); // m away
gl_FragColor.rgb = mix(gl_FragColor.rgb, FOREST, fogDensity > 0.0 ? smoothstep(MERGING.x, MERGING.y, vFogDepth) : 0.0);`;

const SHADING = { normal_fragment_maps: RELIEF, fog_fragment: INTO_FOREST };

export class Ground {
  readonly bounds: THREE.Box2;
  readonly ruts: Ruts;
  readonly wetness: Wetness;
  private readonly field: HeightField;
  private readonly mesh: THREE.Mesh;
  private readonly middle = new THREE.Vector2(Infinity, Infinity);

  constructor(view: View, part: Part, soil?: Soil | null) {
    const field = this.field = new HeightField(part), [x, y, z] = part.position!;
    const size = new THREE.Vector2(field.columns - 1, field.rows - 1).multiplyScalar(field.cell);
    this.bounds = new THREE.Box2(new THREE.Vector2(x, y), size.add({ x, y }));
    const moss = floorOf(MOSS), litter = floorOf(LITTER);
    moss.anisotropy = litter.anisotropy = view.detailed ? ANISOTROPY : 1;
    this.wetness = new Wetness(soil, this.bounds.min);
    const uniforms = { litter: { value: litter }, ...this.wetness.uniforms };
    const shared = `varying vec2 place; uniform sampler2D litter; ${WET_UNIFORMS}`;
    const material = patched(new THREE.MeshLambertMaterial({ map: moss }), {
      uniforms,
      shared,
      after: { begin_vertex: "place = position.xy;", ...SHADING },
      instead: { map_fragment: MOTTLING + WET_SHADING },
    });
    const rutted = patched(new THREE.MeshLambertMaterial({ map: moss }), {
      uniforms: { ...uniforms, corner: { value: this.bounds.min } },
      shared: `${shared} varying float sunk; uniform vec2 corner;`,
      attributes: "attribute float depth;",
      after: { begin_vertex: "place = position.xy - corner; sunk = depth;", ...SHADING },
      instead: { map_fragment: MOTTLING + WET_SHADING + RUT_SHADING },
    });
    this.ruts = new Ruts(view.scene, (x, y) => z + this.heightAt(x, y), rutted);
    this.mesh = Object.assign(new THREE.Mesh(undefined, material), { receiveShadow: true, renderOrder: LAYERS.ground });
    this.mesh.position.set(x, y, z);
    view.scene.add(this.mesh);
  }

  heightAt(x: number, y: number): number {
    return this.field.at(x - this.bounds.min.x, y - this.bounds.min.y);
  }

  follow(focus: THREE.Vector3): void {
    const cell = this.field.cell * Math.ceil(FINEST / this.field.cell);
    const wanted = new THREE.Vector2(focus.x, focus.y).sub(this.bounds.min);
    if (wanted.distanceTo(this.middle) < cell * RECENTRE) return;
    this.middle.copy(wanted.divideScalar(cell).round().multiplyScalar(cell));
    const offsets = [0];
    for (let k = 1; offsets[0] > -HORIZON; k++) {
      const next = offsets.at(-1)! + cell * Math.ceil(COARSENING ** Math.max(k - FINE_CELLS, 0));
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
