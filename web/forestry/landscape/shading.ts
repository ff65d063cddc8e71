/** Additions to three.js's shaders. */

import * as THREE from "three";

const LEAST_ALPHA = 0.45; // of a leaf's pixel that is drawn
// Each coarser level of the texture blurs leaves into gaps, so their opacity is raised to make up.
const COVER = `
const float GAIN_PER_LEVEL = 0.12, MOST_LEVELS = 3.0, SHARP_ACROSS = 40.0; // the last in pixels across a card
diffuseColor.a *= 1.0 + GAIN_PER_LEVEL * clamp(log2(SHARP_ACROSS * length(fwidth(vMapUv))), 0.0, MOST_LEVELS);`;

export interface Patch {
  uniforms?: Record<string, THREE.IUniform>;
  /** Declarations for both shaders, and for the vertex shader alone. */
  shared?: string;
  attributes?: string;
  /** Code to follow, or to stand in place of, the chunk of that name. */
  after?: Record<string, string>;
  instead?: Record<string, string>;
}

export function patched<M extends THREE.Material>(material: M, patch: Patch): M {
  const edit = (source: string) =>
    source.replace(
      /#include <(\w+)>/g,
      (line, name) => `${patch.instead?.[name] ?? line}\n${patch.after?.[name] ?? ""}`,
    );
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, patch.uniforms);
    shader.vertexShader = `${patch.shared ?? ""}\n${patch.attributes ?? ""}\n${edit(shader.vertexShader)}`;
    shader.fragmentShader = `${patch.shared ?? ""}\n${edit(shader.fragmentShader)}`;
  };
  const key = JSON.stringify({ ...patch, uniforms: null });
  material.customProgramCacheKey = () => key;
  return material;
}

/** Cut-out leaves. Both sides are lit alike, and they keep their cover when far away. */
export function leafMaterial(map: THREE.Texture, patch: Patch = {}): THREE.Material {
  const material = new THREE.MeshLambertMaterial({
    map,
    alphaTest: LEAST_ALPHA,
    side: THREE.DoubleSide,
    vertexColors: true,
  });
  return patched(material, {
    ...patch,
    after: {
      ...patch.after,
      map_fragment: COVER + (patch.after?.map_fragment ?? ""),
      normal_fragment_begin: "normal = normalize(vNormal);",
    },
  });
}
