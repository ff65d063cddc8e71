/** All the machines of a site, one of which is followed. `own` is the one whose seat the page is for. */

import type { Texture, Vector3 } from "three";
import type { Actor, Scenery } from "../../core/stage.ts";
import type { View } from "../../core/view.ts";
import { type HarvestScene, headOf, type Status } from "../types.ts";
import { Machine } from "./machine.ts";

export class Fleet implements Scenery {
  readonly machines: Machine[];
  readonly own: Machine;
  followed: Machine;

  constructor(view: View, scene: HarvestScene, envMap: Texture | null, seat = 0) {
    this.machines = [scene, ...scene.others ?? []].map((each, index) => new Machine(view, each, index, envMap));
    this.followed = this.own = this.machines[seat];
  }

  get isSeveral(): boolean {
    return this.machines.length > 1;
  }

  followNext(): void {
    this.followed = this.machines[(this.followed.index + 1) % this.machines.length];
  }

  /** By its head. */
  nearestTo(place: Vector3, among = this.machines): Machine | undefined {
    return among.toSorted((a, b) => a.distanceTo(place) - b.distanceTo(place))[0];
  }

  add(actor: Actor): void {
    this.ownerOf(actor).add(actor);
  }

  move(actor: Actor): void {
    this.ownerOf(actor).move(actor);
  }

  remove(actor: Actor): void {
    this.ownerOf(actor).remove(actor);
  }

  /** `seconds` have passed on the clock, and `simulated` in the run. */
  update(status: Status, seconds: number, simulated: number, fromCab: boolean): void {
    for (const machine of this.machines) {
      machine.update(machine.statusIn(status), seconds, fromCab && machine === this.followed);
      machine.sawdust.update(simulated, machine.link("head"), headOf(machine.statusIn(status)).through > 0);
    }
  }

  /** People and other solids that belong to no machine are drawn by the first. */
  private ownerOf({ thing }: Actor): Machine {
    return this.machines[thing.machine ?? 0];
  }
}
