/** A crane target, with what it takes to judge its depth: its foot on the ground, its arc, and the tool's own foot. */

import * as THREE from "three";
import type { Triple } from "../../core/wire.ts";
import type { Ground } from "../landscape/ground.ts";
import { overlayMaterial } from "./marker.ts";

export const YELLOW = "#ffe23d";
const GREEN = "#4be07a";
const BALL = { segments: [24, 16], opacity: 0.5, glow: 0.35 };
const HOOP = { radius: 0.018, sides: 6, steps: 40 }; // m
const PLUMB = { radius: 0.015, sides: 6 };
const FOOT = { width: 0.07, tool: 0.22, sides: 40, lift: 0.04, opacity: 0.85 };
const ARC = { dots: 41, spacing: 0.3, radius: 0.06, sides: 8 };

/** Of unit length, down from its origin. */
function plumbLine(color: string): THREE.Mesh {
  const line = new THREE.CylinderGeometry(PLUMB.radius, PLUMB.radius, 1, PLUMB.sides).rotateX(Math.PI / 2);
  return new THREE.Mesh(line.translate(0, 0, -1 / 2), new THREE.MeshBasicMaterial({ color }));
}

export class CraneTarget {
  private readonly group = new THREE.Group();
  private readonly paint = new THREE.MeshLambertMaterial({
    transparent: true,
    opacity: BALL.opacity,
    emissiveIntensity: BALL.glow,
  });
  private readonly ball: THREE.Mesh;
  private readonly plumbs = [plumbLine(YELLOW), plumbLine("white")];
  private readonly feet: THREE.Mesh[];
  private readonly arc: THREE.InstancedMesh;

  constructor(parent: THREE.Object3D, private readonly ground: Ground, private readonly radius: number) {
    this.ball = new THREE.Mesh(new THREE.SphereGeometry(radius, ...BALL.segments), this.paint);
    const hoop = new THREE.TorusGeometry(radius, HOOP.radius, HOOP.sides, HOOP.steps);
    this.ball.add(new THREE.Mesh(hoop, this.plumbs[0].material));
    this.feet = [
      new THREE.Mesh(
        new THREE.RingGeometry(radius - FOOT.width, radius, FOOT.sides),
        overlayMaterial(YELLOW, FOOT.opacity),
      ),
      new THREE.Mesh(new THREE.CircleGeometry(FOOT.tool, FOOT.sides), overlayMaterial("white", FOOT.opacity)),
    ];
    this.arc = new THREE.InstancedMesh(
      new THREE.SphereGeometry(ARC.radius, ARC.sides, ARC.sides / 2),
      this.plumbs[0].material,
      ARC.dots,
    );
    this.arc.frustumCulled = false;
    parent.add(this.group.add(this.ball, ...this.plumbs, ...this.feet, this.arc));
  }

  /** The arc is where the tool's foot swings when the reach is right. The ball is green while the tool is in it. */
  update(target: Triple | undefined, tool: THREE.Vector3, pillar: THREE.Vector3): void {
    this.group.visible = !!target;
    if (!target) return;
    const place = this.ball.position.set(...target);
    this.paint.emissive.copy(this.paint.color.set(place.distanceTo(tool) < this.radius ? GREEN : YELLOW));
    [place, tool].forEach((top, k) => {
      this.feet[k].position.copy(this.onGround(top.x, top.y));
      this.plumbs[k].position.copy(top);
      this.plumbs[k].scale.z = top.z - this.feet[k].position.z;
    });
    const arm = new THREE.Vector2(place.x - pillar.x, place.y - pillar.y),
      reach = arm.length(),
      matrix = new THREE.Matrix4();
    for (let k = 0; k < ARC.dots; k++) {
      const angle = arm.angle() + (k - (ARC.dots - 1) / 2) * ARC.spacing / reach;
      const dot = this.onGround(pillar.x + reach * Math.cos(angle), pillar.y + reach * Math.sin(angle));
      this.arc.setMatrixAt(k, matrix.setPosition(dot));
    }
    this.arc.instanceMatrix.needsUpdate = true;
  }

  private onGround(x: number, y: number): THREE.Vector3 {
    return new THREE.Vector3(x, y, this.ground.heightAt(x, y) + FOOT.lift);
  }
}
