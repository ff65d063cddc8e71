/** Shows what is plumb under the grapple: the line that logs would lie along, and where the tongs' points are.
 * In pink, it also shows where the hints lead. */

import * as THREE from "three";
import type { Actor, Scenery } from "../../core/stage.ts";
import type { Ground } from "../landscape/ground.ts";
import type { Machine } from "../machine/machine.ts";
import { lookOf, type Status, type Wood } from "../types.ts";
import { arrowGeometry, overlayMaterial, PINK } from "./marker.ts";

// In m:
const LINE = { length: 3.6, width: 0.05 }, POINT = { length: 0.6, width: 0.07 }, PLUMB = 0.012;
const AIM = { length: 4.4, width: 0.09, ring: [0.2, 0.29, 24], over: 0.45 } as const;
const WAY = { points: 6, radius: 0.22, sides: 16, lift: 0.1 };
const HANGING = 0.95; // under the grapple's frame, down to which logs are in it
const NEAR = 0.3, LONGEST = 4; // from the plumb line, to a log that is under it and to that log's middle
const ARROW_GROWS = 15; // away, beyond which the arrow keeps its size on the screen

export class Footprint implements Scenery {
  private readonly logs = new Set<Actor>();
  private readonly print = new THREE.Group();
  private readonly aim = new THREE.Group();
  private readonly points: THREE.Mesh[];
  private readonly way: THREE.Mesh[];
  private readonly plumb: THREE.Mesh;
  private readonly arrow: THREE.Mesh;

  constructor(parent: THREE.Object3D, private readonly ground: Ground) {
    const white = overlayMaterial("white", 0.7), pink = overlayMaterial(PINK, 0.85);
    const bar = ({ length, width }: { length: number; width: number }, paint: THREE.Material) =>
      new THREE.Mesh(new THREE.PlaneGeometry(length, width), paint);
    const line = new THREE.CylinderGeometry(PLUMB, PLUMB, 1, 4).rotateX(Math.PI / 2).translate(0, 0, 1 / 2);
    this.points = [bar(POINT, white), bar(POINT, white)];
    this.plumb = new THREE.Mesh(line, overlayMaterial("white", 0.35));
    this.arrow = new THREE.Mesh(arrowGeometry().translate(0, 0, AIM.over), pink);
    this.print.add(bar(LINE, white), ...this.points, this.plumb);
    this.aim.add(bar(AIM, pink), new THREE.Mesh(new THREE.RingGeometry(...AIM.ring), pink), this.arrow);
    this.way = Array.from(
      { length: WAY.points },
      () => new THREE.Mesh(new THREE.CircleGeometry(WAY.radius, WAY.sides), pink),
    );
    parent.add(this.print, this.aim, ...this.way);
  }

  add(actor: Actor): void {
    if (lookOf(actor)?.kind === "log") this.logs.add(actor);
  }

  move(): void {}

  remove(actor: Actor): void {
    this.logs.delete(actor);
  }

  update(machine: Machine, { grapple, levers, way }: Status, isDriven: boolean, aim: Status["aim"]): void {
    const head = machine.link("head"), { x, y, z } = head.position;
    this.aim.visible = !!aim;
    if (aim) {
      this.aim.position.set(aim[0], aim[1], aim[2]);
      this.aim.rotation.z = aim[3];
      this.arrow.scale.setScalar(Math.max(this.aim.position.distanceTo(head.position) / ARROW_GROWS, 1));
    }
    this.way.forEach((dot, k) => {
      const at = aim && way?.[k];
      dot.visible = !!at;
      if (at) dot.position.set(...at, this.ground.heightAt(...at) + WAY.lift);
    });
    this.print.visible = isDriven && !!grapple && !levers.drive;
    if (!this.print.visible) return;
    this.print.position.set(x, y, Math.max(this.floorUnder(head.position, machine), this.logsUnder(head.position)));
    this.print.rotation.z = head.heading;
    this.plumb.scale.z = Math.max(z - HANGING - this.print.position.z, PLUMB);
    this.points.forEach((point, k) => point.position.y = (k - 1 / 2) * Math.max(grapple!.gap, 0));
  }

  private floorUnder(place: THREE.Vector3, machine: Machine): number {
    const { link, headboard, length, width, floor } = machine.bunk!, frame = machine.linkNamed(link);
    const back = frame.rotation.clone().invert(), down = new THREE.Vector3(0, 0, -1).applyQuaternion(back);
    const own = place.clone().sub(frame.position).applyQuaternion(back), drop = (floor - own.z) / down.z;
    const { x, y } = own.addScaledVector(down, drop);
    const isOverBunk = x < headboard && x > headboard - length && Math.abs(y) < width / 2;
    return isOverBunk ? place.z - drop : this.ground.heightAt(place.x, place.y);
  }

  private logsUnder(place: THREE.Vector3): number {
    const axis = new THREE.Line3(), level = new THREE.Line3(), under = place.clone().setZ(0), at = new THREE.Vector3();
    let top = -Infinity;
    for (const log of this.logs) {
      if (Math.hypot(log.position.x - place.x, log.position.y - place.y) > LONGEST) continue;
      const { from, to } = lookOf(log) as Wood;
      log.point(0, 0, (from - to) / 2, axis.start);
      log.point(0, 0, (to - from) / 2, axis.end);
      level.copy(axis).start.z = level.end.z = 0;
      const { x, y, z } = axis.at(level.closestPointToPointParameter(under, true), at);
      if (Math.hypot(x - place.x, y - place.y) < NEAR && z < place.z - HANGING) top = Math.max(top, z);
    }
    return top;
  }
}
