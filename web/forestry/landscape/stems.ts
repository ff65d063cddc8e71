/** One shape for every stem, log and stump of a species: the shader gives each its length and its taper. */

import * as THREE from "three";
import { InstanceSet } from "../../core/instances.ts";
import { geometryFrom } from "../../core/shapes.ts";
import type { Species } from "../types.ts";
import { type Patch, patched } from "./shading.ts";
import { barkOf } from "./textures.ts";

const NEAR = { sides: 14, rings: 10, hasEnds: true }, FAR = { sides: 5, rings: 3, hasEnds: false };

/** x and y are on the unit circle, and z runs from 0 to 1. `end` marks the sawn faces. */
function stemGeometry({ sides, rings, hasEnds }: typeof NEAR): THREE.BufferGeometry {
  const position: number[] = [], normal: number[] = [], uv: number[] = [], end: number[] = [], corners: number[] = [];
  const band = (rows: [radius: number, z: number][], facing: number) =>
    rows.forEach(([radius, z], row) => {
      for (let side = 0; side <= sides; side++) {
        const x = Math.cos(2 * Math.PI * side / sides), y = Math.sin(2 * Math.PI * side / sides), k = end.length;
        position.push(radius * x, radius * y, z);
        normal.push(...facing ? [0, 0, facing] : [x, y, 0]);
        uv.push(side / sides, 0);
        end.push(facing ? 1 : 0);
        if (row && side) corners.push(k - sides - 2, k - sides - 1, k, k - sides - 2, k, k - 1);
      }
    });
  band(Array.from({ length: rings + 1 }, (_, k) => [1, (k / rings) ** 2]), 0);
  if (hasEnds) {
    band([[0, 0], [1, 0]], -1);
    band([[1, 1], [0, 1]], 1);
  }
  return geometryFrom({ position, normal, uv, end }, corners);
}

// `extra` holds the lower and upper height, the diameter at the ground, and the tree's height.
const SHAPE = `
const float BELOW_TIP = 0.9999; // of the height, so that the taper has a next point
const float FLARE = 0.9, THINNEST = 0.006; // of the radius for each m under the ground, and m
const float TILES_ROUND = 2.0, TILE_HEIGHT = 0.7; // of the bark; m
float h = mix(extra.x, extra.y, position.z), share = clamp(h / extra.w, 0.0, BELOW_TIP), at = share * float(POINTS - 1);
float radius = 0.5 * extra.z * mix(taper[int(at)], taper[int(at) + 1], fract(at)) * (1.0 + FLARE * max(-h, 0.0));
transformed = vec3(position.xy * max(radius, THINNEST), h);
wood = vec4(TILES_ROUND * uv.x, h / TILE_HEIGHT, share, end);
face = position.xy;`;

const SURFACE = `
const vec3 HEARTWOOD = vec3(0.62, 0.38, 0.17), SAPWOOD = vec3(0.85, 0.66, 0.38);
const float HEART_TO = 0.1, SAP_FROM = 0.7, BARK_FROM = 0.9; // of the radius
const float RING_PACE = 55.0, OFF_CENTRE = 2.0; // rad for each radius
const float RING_DEPTH = 0.1, RING_FADING = 60.0; // of the colour, and pixels in a radius at which that is halved
vec3 bark = mix(texture2D(map, wood.xy).rgb, texture2D(upper, wood.xy).rgb, smoothstep(change.x, change.y, wood.z));
float r = length(face), wave = sin(RING_PACE * r + OFF_CENTRE * face.x);
float rings = 1.0 - RING_DEPTH + RING_DEPTH * wave / (1.0 + RING_FADING * fwidth(r));
vec3 sawn = mix(HEARTWOOD, SAPWOOD, smoothstep(HEART_TO, SAP_FROM, r)) * rings;
diffuseColor.rgb *= wood.w > 0.5 && r < BARK_FROM ? sawn : bark;`;

/** A set for near stems, and one for far ones. */
export function stemSets<Key>(
  parent: THREE.Object3D,
  species: Species,
  taper: number[],
): [InstanceSet<Key>, InstanceSet<Key>] {
  const bark = barkOf(species);
  const shape: Patch = {
    uniforms: { taper: { value: taper }, upper: { value: bark.upper }, change: { value: bark.change } },
    shared: "varying vec4 wood; varying vec2 face; uniform sampler2D upper; uniform vec2 change;",
    attributes:
      `#define POINTS ${taper.length}\nuniform float taper[POINTS]; attribute vec4 extra; attribute float end;`,
    after: { begin_vertex: SHAPE },
  };
  const material = patched(new THREE.MeshLambertMaterial({ map: bark.lower }), {
    ...shape,
    instead: { map_fragment: SURFACE },
  });
  const near = new InstanceSet<Key>(parent, stemGeometry(NEAR), material);
  const far = new InstanceSet<Key>(parent, stemGeometry(FAR), material);
  near.mesh.customDepthMaterial = patched(new THREE.MeshDepthMaterial(), shape);
  far.mesh.castShadow = far.mesh.receiveShadow = false;
  return [near, far];
}
