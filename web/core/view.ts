/** The canvas, its camera and the sun. It draws fewer pixels when the computer cannot keep up. */

import * as THREE from "three";
import { asked } from "./address.ts";
import { recall } from "./settings.ts";

THREE.Object3D.DEFAULT_UP.set(0, 0, 1);

const SLOW_FRAME = 1 / 28, QUICK_FRAME = 1 / 55; // s
const SETTLING = 1.5; // s between changes of resolution
const LEAST_SCALE = 0.5, COARSER = 0.8, FINER = 1.1; // of the resolution, and its steps
const MOST_PIXELS = 1.5; // across each of the page's, in high detail
const SHADOW_MAP = 2048, SHADOW_BLUR = 2, NORMAL_BIAS = 1.5; // texels
const DEPTH_BIAS = -0.0003; // of the shadow map's depth. Both biases keep a surface from shading itself.
const SUN_DISTANCE = 3; // times the radius that has shadows
const EXPOSURE = 1.05;

/** Render orders. Solids come first, at 0, so that the costly ground and sky are shaded only where they show. */
export const LAYERS = { ground: 0.5, sky: 1, marks: 2 };

function drawsInSoftware(): boolean {
  const gl = document.createElement("canvas").getContext("webgl2");
  const info = gl?.getExtension("WEBGL_debug_renderer_info");
  const name = info ? String(gl!.getParameter(info.UNMASKED_RENDERER_WEBGL)) : "";
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  return /swiftshader|llvmpipe|software|basic render/i.test(name);
}

export class View {
  readonly scene = new THREE.Scene();
  readonly camera = new THREE.PerspectiveCamera();
  readonly sun = new THREE.DirectionalLight();
  readonly renderer: THREE.WebGLRenderer;
  /** Shadows, smooth edges and fine scenery. */
  readonly detailed: boolean;
  private readonly adapts: boolean;
  private scale = 1;
  private spent = 0;
  private frames = 0;

  constructor() {
    const detail = asked("detail");
    this.adapts = detail !== "high";
    this.detailed = (detail || recall("detail", drawsInSoftware() ? "low" : "high")) === "high";
    this.renderer = new THREE.WebGLRenderer({ antialias: this.detailed, powerPreference: "high-performance" });
    this.renderer.toneMapping = THREE.ACESFilmicToneMapping;
    this.renderer.toneMappingExposure = EXPOSURE;
    this.renderer.shadowMap.enabled = this.sun.castShadow = this.detailed;
    this.sun.shadow.mapSize.set(SHADOW_MAP, SHADOW_MAP);
    this.sun.shadow.radius = SHADOW_BLUR;
    this.scene.add(this.sun, this.sun.target);
    document.body.prepend(this.canvas);
    addEventListener("resize", () => this.resize());
    this.resize();
  }

  get canvas(): HTMLCanvasElement {
    return this.renderer.domElement;
  }

  /** From the camera through the pointer. */
  rayAt({ clientX, clientY }: PointerEvent): THREE.Raycaster {
    const ray = new THREE.Raycaster();
    ray.setFromCamera(new THREE.Vector2(2 * clientX / innerWidth - 1, 1 - 2 * clientY / innerHeight), this.camera);
    return ray;
  }

  setLens(fov: number, near: number, far: number): void {
    Object.assign(this.camera, { fov, near, far }).updateProjectionMatrix();
  }

  /**
   * Moves what is `distance` away right and up in the picture, by these shares of its size, clear of the panels.
   * The camera steps aside and its lens stays centred, as that of a saved drawing is.
   */
  shift([right, up]: number[], distance: number): void {
    const { camera } = this, height = 2 * distance * Math.tan(THREE.MathUtils.degToRad(camera.fov / 2));
    camera.translateX(-right * height * camera.aspect).translateY(-up * height).updateMatrixWorld();
  }

  /** Cast shadows within a radius of a point. The map moves by whole texels, so that their edges do not crawl. */
  aimSun(towards: THREE.Vector3, centre: THREE.Vector3, radius: number): void {
    const { shadow } = this.sun, texel = 2 * radius / shadow.mapSize.x;
    const turn = new THREE.Matrix4().lookAt(towards, new THREE.Vector3(), THREE.Object3D.DEFAULT_UP);
    const snapped = centre.clone().applyMatrix4(turn.clone().transpose()).divideScalar(texel).round();
    this.sun.target.position.copy(snapped.multiplyScalar(texel).applyMatrix4(turn));
    this.sun.position.copy(this.sun.target.position).addScaledVector(towards, SUN_DISTANCE * radius);
    const sides = { left: -radius, right: radius, top: radius, bottom: -radius };
    Object.assign(shadow.camera, sides, { near: 0, far: 2 * SUN_DISTANCE * radius }).updateProjectionMatrix();
    [shadow.normalBias, shadow.bias] = [NORMAL_BIAS * texel, DEPTH_BIAS];
  }

  draw(seconds: number): void {
    if (this.adapts) this.adapt(seconds);
    this.renderer.render(this.scene, this.camera);
  }

  private adapt(seconds: number): void {
    this.frames++;
    if ((this.spent += seconds) < SETTLING) return;
    const mean = this.spent / this.frames, change = mean > SLOW_FRAME ? COARSER : mean < QUICK_FRAME ? FINER : 1;
    const scale = THREE.MathUtils.clamp(this.scale * change, LEAST_SCALE, 1);
    this.spent = this.frames = 0;
    if (scale === this.scale) return;
    this.scale = scale;
    this.resize();
  }

  private resize(): void {
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, this.detailed ? MOST_PIXELS : 1) * this.scale);
    this.renderer.setSize(innerWidth, innerHeight);
    this.camera.aspect = innerWidth / innerHeight;
    this.camera.updateProjectionMatrix();
  }
}
