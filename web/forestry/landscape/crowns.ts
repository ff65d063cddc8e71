/** The crowns of one species. The shader takes away cut branches, and thins what hides the work from the camera. */

import * as THREE from "three";
import { InstanceSet } from "../../core/instances.ts";
import type { Species } from "../types.ts";
import { crownGeometry } from "./cards.ts";
import { leafMaterial, type Patch, patched } from "./shading.ts";

export const CROWN_UNIFORMS = {
  time: { value: 0 },
  /** Foliage is cleared within `clearing` metres of the line from the camera to `subject`. */
  subject: { value: new THREE.Vector3() },
  clearing: { value: 0 },
  /** Below 1, crowns are drawn narrower. */
  girth: { value: 1 },
};

/** The shares of a crown's branches that are grown. */
const HIGH_DETAIL = { near: 1, far: 0.22 }, LOW_DETAIL = { near: 0.4, far: 0.12 };

// `extra` holds the height in the crown below which it is bare, how much it sways, and the height above which
// it is another section's.
const SHAPE = `
const float SWAY_PACE = 1.4, SWAY_LAG = 3.0; // rad/s, and rad for each m of height
transformed.xy *= girth;
transformed.z += extra.y * length(position.xy) * sin(SWAY_PACE * time + SWAY_LAG * root + instanceMatrix[3].x);
if (root < extra.x || root >= extra.z) transformed = vec3(0.0);`;

const CLEARING = `
const float CLOSES_FROM = 0.85, CLOSING = 20.0; // of the way to the subject, and m for the whole way
const float CLEAR = 0.6, WHOLE = 1.3; // of the clearing's radius
vec3 line = subject - cameraPosition, offset = world - cameraPosition;
float along = dot(offset, line) / dot(line, line);
float away = length(offset - line * clamp(along, 0.0, 1.0)) + CLOSING * max(along - CLOSES_FROM, 0.0);
if (clearing > 0.0) diffuseColor.a = min(diffuseColor.a, 1.0) * smoothstep(CLEAR * clearing, WHOLE * clearing, away);`;

/** A set for near crowns, and one for far ones. */
export function crownSets<Key>(
  parent: THREE.Object3D,
  species: Species,
  foliage: THREE.Texture,
  detailed: boolean,
): [InstanceSet<Key>, InstanceSet<Key>] {
  const shape: Patch = {
    uniforms: CROWN_UNIFORMS,
    shared: "uniform float time, clearing, girth; uniform vec3 subject; varying vec3 world;",
    attributes: "attribute vec4 extra; attribute float root;",
    after: { begin_vertex: `${SHAPE}\nworld = (instanceMatrix * vec4(transformed, 1.0)).xyz;` },
  };
  const material = leafMaterial(foliage, { ...shape, after: { ...shape.after, map_fragment: CLEARING } });
  const shares = detailed ? HIGH_DETAIL : LOW_DETAIL;
  const near = new InstanceSet<Key>(parent, crownGeometry(species, shares.near), material);
  const far = new InstanceSet<Key>(parent, crownGeometry(species, shares.far), material);
  near.mesh.customDepthMaterial = patched(new THREE.MeshDepthMaterial(), shape);
  far.mesh.castShadow = far.mesh.receiveShadow = false;
  return [near, far];
}
