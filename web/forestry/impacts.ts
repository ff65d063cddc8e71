/** Notices when a log or a tree stops falling, from its poses alone, so that a replay sounds the same. */

import type { Actor, Scenery, Stage } from "../core/stage.ts";
import type { Rumble } from "./controls/rumble.ts";
import type { Fleet } from "./machine/fleet.ts";
import type { Machine } from "./machine/machine.ts";
import { attenuation, type Sound } from "./sound.ts";
import { headOf, lookOf, type Status } from "./types.ts";

const LEAST_SPEED = 1.2, FASTEST = 25; // m/s
const KNIFE_JOLT = 0.35; // of the motors' strength
const LOOK_EVERY = 0.05; // s
const STRUCK = 0.5, REMEMBERED = 0.9; // of its speed: what is left after a blow at most, and after each look at least
const LOUDEST = 1.6; // m²/s, of speed times diameter
const CROWN = 0.6; // of a tree's height, where it strikes

export class Impacts implements Scenery {
  private readonly falls = new Map<Actor, { time: number; height: number; speed: number }>();

  constructor(
    private readonly stage: Stage,
    private readonly fleet: Fleet,
    private readonly sound: Sound,
    private readonly rumble: Rumble,
  ) {}

  add(actor: Actor): void {
    if (lookOf(actor)?.kind !== "branch") return;
    const { fleet } = this, status = this.stage.status as Status;
    const feeding = fleet.machines.filter((each) => each.isOnShow && headOf(each.statusIn(status)).feed_speed > 0);
    const stripper = fleet.nearestTo(actor.position, feeding);
    if (stripper) this.sound.crack(this.share(fleet.followed, actor));
    if (stripper === fleet.own) this.rumble.jolt(KNIFE_JOLT);
  }

  move(actor: Actor): void {
    const look = lookOf(actor), { time } = this.stage, last = this.falls.get(actor);
    if (!look || look.kind === "branch" || (last && Math.abs(time - last.time) < LOOK_EVERY)) return;
    const isTree = look.kind === "tree" || look.kind === "section", level = isTree ? CROWN * look.height : 0;
    if (look.kind === "section" ? level <= look.from || level > look.to : isTree && level > look.to) return;
    const height = actor.point(0, 0, level).z;
    const speed = last && time > last.time ? (last.height - height) / (time - last.time) : 0;
    const struck = last && last.speed > LEAST_SPEED && last.speed < FASTEST && speed < STRUCK * last.speed;
    if (struck) {
      const strength = Math.min(last.speed * look.dbh / LOUDEST, 1);
      this.sound.impact(strength, isTree, this.share(this.fleet.followed, actor));
      this.rumble.jolt(strength * this.share(this.fleet.own, actor) ** 2);
    }
    this.falls.set(actor, { time, height, speed: struck ? 0 : Math.max(speed, REMEMBERED * (last?.speed ?? 0)) });
  }

  remove(actor: Actor): void {
    this.falls.delete(actor);
  }

  /** Of its loudness, that gets to a machine. */
  private share(machine: Machine, { position }: Actor): number {
    return machine.isOnShow ? attenuation(machine.distanceTo(position)) : 0;
  }
}
