/** The sky, the haze and the daylight. */

import * as THREE from "three";
import type { View } from "../../core/view.ts";

export const TOWARDS_SUN = new THREE.Vector3(-0.3, 0.66, 0.69).normalize();
export const HAZE = 0.0036; // 1/m
const HORIZON = new THREE.Color(0xc6d6df), ZENITH = new THREE.Color(0x4b84cc);

const VERTEX = `varying vec3 ray;
void main() {
  ray = position;
  gl_Position = (projectionMatrix * vec4(mat3(viewMatrix) * position, 1.0)).xyww;
}`;

const FRAGMENT = `varying vec3 ray;
uniform vec3 horizon, zenith, sun;
float speck(vec2 p) { return fract(sin(dot(p, vec2(41.3, 289.1))) * 9731.7); }
float swell(vec2 p) {
  vec2 i = floor(p), f = smoothstep(0.0, 1.0, fract(p)), o = vec2(0.0, 1.0);
  return mix(mix(speck(i), speck(i + o.yx), f.x), mix(speck(i + o), speck(i + o.yy), f.x), f.y);
}
void main() {
  vec3 d = normalize(ray);
  float up = max(d.z, 0.0), glare = max(dot(d, sun), 0.0), cloud = 0.0;
  vec3 colour = mix(horizon, zenith, 1.0 - exp(-3.5 * up));
  vec2 p = 1.6 * d.xy / (up + 0.18);
  for (int k = 0; k < OCTAVES; k++) cloud += swell(p * exp2(float(k)) + 7.0 * float(k)) * exp2(-1.0 - float(k));
  vec3 white = vec3(1.0 - 0.3 * smoothstep(0.62, 0.85, cloud));
  colour = mix(colour, white, smoothstep(0.5, 0.68, cloud) * smoothstep(0.0, 0.15, up));
  colour += vec3(1.0, 0.9, 0.7) * (0.2 * pow(glare, 24.0) + smoothstep(0.9993, 0.9997, glare));
  float treeline = 0.035 + 0.02 * swell(5.0 * d.xy) + 0.006 * swell(160.0 * d.xy);
  if (d.z < treeline) colour = mix(vec3(0.1, 0.12, 0.06), vec3(0.16, 0.23, 0.22), smoothstep(-0.15, -0.03, d.z));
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
  return Object.assign(new THREE.Mesh(new THREE.BoxGeometry(9, 9, 9), material), {
    frustumCulled: false,
    renderOrder: 1,
  });
}

/** Returns what shiny things mirror, if the detail is high. */
export function addSky(view: View): THREE.Texture | null {
  view.scene.fog = new THREE.FogExp2(HORIZON, HAZE);
  view.scene.add(dome(view.detailed ? 5 : 0), new THREE.HemisphereLight(0xd6e4f7, 0xa09c80, view.detailed ? 2.5 : 2.1));
  view.sun.color.set(0xffefd2);
  view.sun.intensity = view.detailed ? 3.9 : 2.1;
  if (!view.detailed) return null;
  return new THREE.PMREMGenerator(view.renderer).fromScene(new THREE.Scene().add(dome(3)), 0, 0.1, 100, { size: 64 })
    .texture;
}
