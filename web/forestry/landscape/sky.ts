/** The sky, the haze and the daylight. */

import * as THREE from "three";
import { LAYERS, type View } from "../../core/view.ts";

export const TOWARDS_SUN = new THREE.Vector3(-0.3, 0.66, 0.69).normalize();
export const HAZE = 0.0036; // 1/m
const HORIZON = new THREE.Color(0xc6d6df), ZENITH = new THREE.Color(0x4b84cc);
const SUNLIGHT = 0xffefd2, SKY_LIGHT = 0xd6e4f7, GROUND_LIGHT = 0xa09c80;
/** Without shadows, the sun must be weaker. `octaves` are those of the clouds' noise. */
const HIGH_DETAIL = { sun: 3.9, ambient: 2.5, octaves: 5 }, LOW_DETAIL = { sun: 2.1, ambient: 2.1, octaves: 0 };
const MIRRORED = { octaves: 3, size: 64, blur: 0, near: 0.1, far: 100 };
const DOME = 9; // m across. It is drawn as if infinitely far, so any size does.

const VERTEX = `varying vec3 ray;
void main() {
  ray = position;
  gl_Position = (projectionMatrix * vec4(mat3(viewMatrix) * position, 1.0)).xyww;
}`;

const FRAGMENT = `varying vec3 ray;
uniform vec3 horizon, zenith, sun;
const vec3 HASH = vec3(41.3, 289.1, 9731.7);
const float BLUEING = 3.5; // how quickly the horizon's colour gives way
const float CLOUD_SCALE = 1.6, CLOUD_CURVE = 0.18, OCTAVE_SHIFT = 7.0;
const vec2 CLOUDY = vec2(0.5, 0.68), HEAVY = vec2(0.62, 0.85); // ranges of the noise
const float GREYEST = 0.3, CLOUDS_FROM = 0.15; // the latter is a sine above the horizon
const vec3 SUN_COLOUR = vec3(1.0, 0.9, 0.7);
const float HALO = 0.2, HALO_POWER = 24.0;
const vec2 SUN_EDGE = vec2(0.9993, 0.9997); // cosines from its middle
// The far forest, as sines above the horizon, and the scales of its two noises:
const float TREELINE = 0.035, HILLS = 0.02, HILL_WAVES = 5.0, TREETOPS = 0.012, TREETOP_WAVES = 190.0, STREAKS = 0.45;
const vec3 NEAR_FOREST = vec3(0.1, 0.12, 0.06), FAR_FOREST = vec3(0.075, 0.12, 0.095);
const vec2 FOREST_FADE = vec2(-0.15, -0.03);
float across(vec2 range, float value) { return smoothstep(range.x, range.y, value); }
float hash(vec2 p) { return fract(sin(dot(p, HASH.xy)) * HASH.z); }
float valueNoise(vec2 p) {
  vec2 i = floor(p), f = smoothstep(0.0, 1.0, fract(p)), o = vec2(0.0, 1.0);
  return mix(mix(hash(i), hash(i + o.yx), f.x), mix(hash(i + o), hash(i + o.yy), f.x), f.y);
}
void main() {
  vec3 d = normalize(ray);
  float up = max(d.z, 0.0), glare = max(dot(d, sun), 0.0), cloud = 0.0;
  vec3 colour = mix(horizon, zenith, 1.0 - exp(-BLUEING * up));
  vec2 p = CLOUD_SCALE * d.xy / (up + CLOUD_CURVE);
  for (float k = 0.0; k < float(OCTAVES); k++) cloud += valueNoise(p * exp2(k) + OCTAVE_SHIFT * k) * exp2(-1.0 - k);
  vec3 white = vec3(1.0 - GREYEST * across(HEAVY, cloud));
  colour = mix(colour, white, across(CLOUDY, cloud) * smoothstep(0.0, CLOUDS_FROM, up));
  colour += SUN_COLOUR * (HALO * pow(glare, HALO_POWER) + across(SUN_EDGE, glare));
  float trees = valueNoise(TREETOP_WAVES * d.xy), treeline = TREELINE + HILLS * valueNoise(HILL_WAVES * d.xy) + TREETOPS * trees;
  if (d.z < treeline) colour = mix(NEAR_FOREST, FAR_FOREST, across(FOREST_FADE, d.z));
  if (d.z < treeline) colour *= 1.0 - STREAKS * (trees - 0.5) * smoothstep(0.0, TREELINE, d.z);
  gl_FragColor = vec4(colour, 1.0);
  #include <colorspace_fragment>
}`;

function dome(octaves: number): THREE.Mesh {
  const material = new THREE.ShaderMaterial({
    uniforms: { horizon: { value: HORIZON }, zenith: { value: ZENITH }, sun: { value: TOWARDS_SUN } },
    defines: { OCTAVES: octaves },
    vertexShader: VERTEX,
    fragmentShader: FRAGMENT,
    side: THREE.BackSide,
    depthWrite: false,
  });
  const mesh = new THREE.Mesh(new THREE.BoxGeometry(DOME, DOME, DOME), material);
  return Object.assign(mesh, { frustumCulled: false, renderOrder: LAYERS.sky });
}

/** Returns what shiny things mirror, if the detail is high. */
export function addSky(view: View): THREE.Texture | null {
  view.scene.fog = new THREE.FogExp2(HORIZON, HAZE);
  const { sun, ambient, octaves } = view.detailed ? HIGH_DETAIL : LOW_DETAIL;
  view.scene.add(dome(octaves), new THREE.HemisphereLight(SKY_LIGHT, GROUND_LIGHT, ambient));
  view.sun.color.set(SUNLIGHT);
  view.sun.intensity = sun;
  if (!view.detailed) return null;
  const sky = new THREE.Scene().add(dome(MIRRORED.octaves)), { blur, near, far, size } = MIRRORED;
  return new THREE.PMREMGenerator(view.renderer).fromScene(sky, blur, near, far, { size }).texture;
}
