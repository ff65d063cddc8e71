/** The five cameras. */

import { type FogExp2, MathUtils, Vector3 } from "three";
import { turnTowards } from "../core/angles.ts";
import { followMouse, Orbit } from "../core/orbit.ts";
import type { View } from "../core/view.ts";
import { CROWN_UNIFORMS } from "./landscape/crowns.ts";
import type { Ground } from "./landscape/ground.ts";
import { HAZE } from "./landscape/sky.ts";
import type { Fleet } from "./machine/fleet.ts";
import type { Machine } from "./machine/machine.ts";

export const CAMERAS = ["cab", "chase", "head", "orbit", "map"] as const;
export type CameraName = typeof CAMERAS[number];

interface Setting {
  home: { bearing: number; rise: number; distance: number }; // rad and m. In the cab, the distance scales the `fov`.
  fov: number; // degrees
  clearing: number; // m round the line of sight, where foliage is taken away
}

const STRAIGHT_DOWN = 1.5699; // rad, or so nearly that north is still up
const SETTINGS: Record<CameraName, Setting> = {
  cab: { home: { bearing: 0, rise: 0, distance: 1 }, fov: 66, clearing: 0.9 },
  chase: { home: { bearing: Math.PI + 0.45, rise: 0.2, distance: 19 }, fov: 50, clearing: 4 },
  head: { home: { bearing: 1.3, rise: 0.22, distance: 5.5 }, fov: 50, clearing: 2 },
  orbit: { home: { bearing: -1.9, rise: 0.25, distance: 16 }, fov: 50, clearing: 4 },
  map: { home: { bearing: -Math.PI / 2, rise: STRAIGHT_DOWN, distance: 210 }, fov: 15, clearing: 0 },
};
const NEAR = 0.1, FAR = 1500; // m
const NEAR_SHARE = 1 / 30; // of an orbit's distance, where that is more
const MAP_GIRTH = 0.55; // of the crowns' width, so that the ground shows between them

const CAB_ZOOM = [0.3, 1.3] as const; // of its field of view
const GAZE_PACE = 3; // 1/s
const HEAD_GAZE = { follows: 0.55, lowest: -0.22, highest: 0.25 }; // of the angle up to the head, and rad
const STEEPEST_LOOK = 1.4; // rad, with the mouse
const GAZE_FOCUS = 10; // m ahead

// A forwarder's driver looks down at the road, or halfway between the grapple and the ground under it.
const ROAD_GAZE = -0.15; // rad
const GRAPPLE_GAZE = { follows: 1, lowest: -0.6, highest: 0.1 };
const WIDER = 1.15; // than a harvester's field of view
const LEANING = 0.3; // m towards the work, to see it past the roof, once the seat has turned by a radian
const BUNK_MIDDLE = [-1.6, 0, 1.6] as const; // m, in the rear frame
const BEHIND_GRAPPLE = 1.2; // rad by which the head camera moves round, so that it looks along the crane

const MACHINE_MIDDLE = [1.2, 0, 1] as const; // m, in the front frame
const TOWARDS_HEAD = 0.3; // of the way from there, where the outside cameras look
const ABOVE_GROUND = 0.5; // m
const ABOVE_DISPLAY = [0, 0.06]; // of the picture
const OVER_DISPLAY = 0.07; // rad, the same from the seat
const JUMP = 6; // m: a subject that moves further at once has been put there, and is not chased

export class Cameras {
  /** What the picture is about, and so where detail and shadows are spent. */
  readonly focus = new Vector3();
  readonly orbits = Object.fromEntries(CAMERAS.map((name) => [name, new Orbit(SETTINGS[name].home)]));
  private current: CameraName;
  private heading = 0;
  private pitch = 0;
  private readonly subject = new Vector3();
  private settled = false;

  constructor(
    private readonly view: View,
    private readonly fleet: Fleet,
    private readonly ground: Ground,
    first: CameraName,
  ) {
    this.current = first;
    followMouse(view.canvas, {
      drag: (right, down, panning) => {
        const orbit = this.orbits[this.current];
        if (this.current === "map" || (panning && this.current !== "cab")) orbit.pan(right, down, view.camera);
        else orbit.turn(right, down);
      },
      zoom: (factor) => {
        const orbit = this.orbits[this.current];
        orbit.zoom(factor);
        if (this.current === "cab") orbit.distance = MathUtils.clamp(orbit.distance, ...CAB_ZOOM);
      },
      reset: () => this.orbits[this.current].reset(),
    });
  }

  get name(): CameraName {
    return this.current;
  }

  private get machine(): Machine {
    return this.fleet.followed;
  }

  /** Go at once to the machine that is followed now, however far the view was panned. */
  cut(): void {
    for (const orbit of Object.values(this.orbits)) orbit.shift.set(0, 0, 0);
    this.settled = false;
  }

  choose(name: CameraName): void {
    if (name === this.current) this.orbits[name].reset();
    [this.current, this.settled] = [name, false];
  }

  next(): void {
    this.choose(CAMERAS[(CAMERAS.indexOf(this.current) + 1) % CAMERAS.length]);
  }

  update(seconds: number): void {
    const name = this.current, front = this.machine.link("front"), head = this.machine.link("head").position;
    const middle = this.machine.bunk ? this.machine.link("rear").point(...BUNK_MIDDLE) : front.point(...MACHINE_MIDDLE);
    const subject = name === "head" ? head : middle.lerp(head, name === "cab" ? 0 : TOWARDS_HEAD);
    const share = this.settled && subject.distanceTo(this.subject) < JUMP ? 1 - Math.exp(-GAZE_PACE * seconds) : 1;
    this.subject.lerp(subject, share);
    this.settled = true;
    if (name === "cab") this.lookFromSeat(share);
    else this.circle(share);
    CROWN_UNIFORMS.subject.value.copy(
      name === "cab" && (!this.machine.bunk || this.machine.seat.facesBunk) ? head : this.focus,
    );
    CROWN_UNIFORMS.clearing.value = SETTINGS[name].clearing;
    CROWN_UNIFORMS.girth.value = name === "map" ? MAP_GIRTH : 1;
    (this.view.scene.fog as FogExp2).density = name === "map" ? 0 : HAZE;
  }

  /** The driver's eyes follow the head, and the mouse turns them from there. */
  private lookFromSeat(share: number): void {
    const { camera } = this.view, front = this.machine.link("front"), orbit = this.orbits.cab, eye = this.machine.eye();
    const { bunk, seat } = this.machine, sight = this.machine.link("head").position.clone().sub(eye);
    const { x, y } = this.machine.link("head").position, back = front.rotation.clone().invert();
    const under = sight.clone().setZ(this.ground.heightAt(x, y) - eye.z).normalize();
    sight.normalize().addScaledVector(under, bunk ? 1 : 0).applyQuaternion(back).normalize();
    this.heading = bunk ? seat.angle : turnTowards(this.heading, Math.atan2(sight.y, sight.x), share);
    const { follows, lowest, highest } = bunk ? GRAPPLE_GAZE : HEAD_GAZE;
    const pitch = bunk && !seat.facesBunk ? ROAD_GAZE : MathUtils.clamp(follows * Math.asin(sight.z), lowest, highest);
    this.pitch += share * (pitch - this.pitch);
    const yaw = this.heading + orbit.bearing;
    const rise = MathUtils.clamp(this.pitch - OVER_DISPLAY - orbit.rise, -STEEPEST_LOOK, STEEPEST_LOOK);
    const gaze = new Vector3(Math.cos(yaw), Math.sin(yaw), Math.tan(rise)).applyQuaternion(front.rotation);
    const leaning = bunk ? LEANING * Math.min(Math.acos(Math.cos(seat.angle)), 1) : 0;
    eye.addScaledVector(new Vector3(Math.cos(yaw), Math.sin(yaw), 0).applyQuaternion(front.rotation), leaning);
    camera.position.copy(eye);
    camera.up.set(0, 0, 1).applyQuaternion(front.rotation);
    camera.lookAt(gaze.add(eye));
    this.view.setLens(SETTINGS.cab.fov * (bunk ? WIDER : 1) * orbit.distance, NEAR, FAR);
    this.focus.copy(eye).addScaledVector(gaze.sub(eye).setZ(0).normalize(), GAZE_FOCUS);
  }

  /** A forwarder is chased the way that its driver faces, and its grapple turns too much to be followed round. */
  private headingFor(name: CameraName): number {
    const { machine } = this;
    if (name === "chase") return machine.facing;
    if (name === "head") {
      return machine.bunk ? machine.link("pillar").heading + BEHIND_GRAPPLE : machine.link("hanger").heading;
    }
    return 0;
  }

  private circle(share: number): void {
    const { camera } = this.view, name = this.current, orbit = this.orbits[name];
    this.heading = turnTowards(this.heading, this.headingFor(name), share);
    this.focus.copy(this.subject).add(orbit.shift);
    const eye = camera.position.copy(this.focus).addScaledVector(orbit.direction(this.heading), orbit.distance);
    const rise = () => eye.z = Math.max(eye.z, this.ground.heightAt(eye.x, eye.y) + ABOVE_GROUND);
    rise();
    camera.up.set(0, 0, 1);
    camera.lookAt(this.focus);
    const near = Math.max(NEAR_SHARE * orbit.distance, NEAR);
    this.view.setLens(SETTINGS[name].fov, near, FAR + orbit.distance);
    this.view.shift(ABOVE_DISPLAY, orbit.distance);
    rise();
  }
}
