/** The things on show, and their poses between two frames. */

import { Matrix4, Quaternion, Vector3 } from "three";
import { type Frame, POSE_BYTES, POSITION_AT, ROTATION_AT, type RunEvent, type Thing, viewOf } from "./wire.ts";

const UNIT = new Vector3(1, 1, 1);

export class Actor {
  readonly position = new Vector3();
  readonly rotation = new Quaternion();
  readonly from = { position: new Vector3(), rotation: new Quaternion() };
  readonly to = { position: new Vector3(), rotation: new Quaternion() };
  shown = false;

  constructor(public thing: Thing) {}

  matrix(target: Matrix4): Matrix4 {
    return target.compose(this.position, this.rotation, UNIT);
  }

  /** A point of its own frame, in the world. */
  point(x: number, y: number, z: number, target = new Vector3()): Vector3 {
    return target.set(x, y, z).applyQuaternion(this.rotation).add(this.position);
  }

  get heading(): number {
    const ahead = new Vector3(1, 0, 0).applyQuaternion(this.rotation);
    return Math.atan2(ahead.y, ahead.x);
  }
}

/** Draws some kinds of thing, and ignores the rest. A thing that changes is removed and added again. */
export interface Scenery {
  add(actor: Actor): void;
  move(actor: Actor): void;
  remove(actor: Actor): void;
}

export class Stage {
  readonly actors = new Map<number, Actor>();
  readonly sceneries: Scenery[] = [];
  readonly listeners: ((event: RunEvent) => void)[] = [];
  /** Those that are on their way from the last frame but one to the last. */
  readonly moving = new Set<Actor>();
  status: unknown = null;
  time = 0;
  private queue: Frame[] = [];
  private earlier = 0;
  private later = 0;

  get newestTime(): number {
    return this.queue.at(-1)?.time ?? this.later;
  }

  get waiting(): number {
    return this.queue.length;
  }

  push(frame: Frame): void {
    if (!frame.whole) return void this.queue.push(frame);
    this.queue = [];
    this.apply(frame);
    this.time = this.earlier = frame.time;
  }

  /** Show the world as it was at a time, which must not be earlier than the last. */
  advanceTo(time: number): void {
    this.time = time;
    while (this.queue.length && this.later <= time) this.apply(this.queue.shift()!);
    this.blend(this.later > this.earlier ? Math.min((time - this.earlier) / (this.later - this.earlier), 1) : 1);
  }

  private blend(share: number): void {
    for (const actor of this.moving) {
      actor.position.lerpVectors(actor.from.position, actor.to.position, share);
      actor.rotation.slerpQuaternions(actor.from.rotation, actor.to.rotation, share);
      for (const scenery of this.sceneries) scenery.move(actor);
    }
    if (share >= 1) this.moving.clear();
  }

  private apply(frame: Frame): void {
    this.blend(1);
    [this.earlier, this.later, this.status] = [this.later, frame.time, frame.status];
    const named = frame.whole && new Set(frame.things?.map((thing) => thing.id));
    const gone = named ? [...this.actors.keys()].filter((id) => !named.has(id)) : frame.gone ?? [];
    for (const thing of frame.things ?? []) this.describe(thing);
    for (const id of gone) {
      const actor = this.actors.get(id);
      if (actor?.shown) this.sceneries.forEach((scenery) => scenery.remove(actor));
      this.actors.delete(id);
    }
    const poses = viewOf(frame.poses);
    for (let at = 0; at < poses.byteLength; at += POSE_BYTES) this.place(poses, at);
    if (frame.whole) this.blend(1);
    for (const event of frame.events ?? []) this.listeners.forEach((listener) => listener(event));
  }

  private describe(thing: Thing): void {
    const actor = this.actors.get(thing.id);
    if (!actor) return void this.actors.set(thing.id, new Actor(thing));
    if (actor.thing === thing || JSON.stringify(actor.thing) === JSON.stringify(thing)) return;
    if (actor.shown) this.sceneries.forEach((scenery) => scenery.remove(actor));
    actor.thing = thing;
    if (actor.shown) this.sceneries.forEach((scenery) => scenery.add(actor));
  }

  private place(poses: DataView, at: number): void {
    const actor = this.actors.get(poses.getUint32(at, true));
    if (!actor) return;
    const real = (k: number) => poses.getFloat32(at + POSITION_AT + Float32Array.BYTES_PER_ELEMENT * k, true);
    const whole = (k: number) => poses.getInt16(at + ROTATION_AT + Int16Array.BYTES_PER_ELEMENT * k, true);
    actor.to.position.set(real(0), real(1), real(2));
    actor.to.rotation.set(whole(0), whole(1), whole(2), whole(3)).normalize();
    if (actor.shown) {
      actor.from.position.copy(actor.position);
      actor.from.rotation.copy(actor.rotation);
      this.moving.add(actor);
    } else {
      actor.position.copy(actor.to.position);
      actor.rotation.copy(actor.to.rotation);
      actor.shown = true;
      this.sceneries.forEach((scenery) => scenery.add(actor));
    }
  }
}
