/** A small map that turns with the machine: stems, logs, the crane and its reach. */

import { el } from "../../core/dom.ts";
import type { Actor, Scenery } from "../../core/stage.ts";
import type { Harvester } from "../machine/harvester.ts";
import { lookOf, type Wood } from "../types.ts";
import { ORANGE, type Signs, YELLOW } from "./signs.ts";

const SIZE = 320; // pixels
const RANGE = 19; // m
const INTERVAL = 100; // ms
const COLOURS = { pine: "#e09a58", spruce: "#58b273", birch: "#e8eccd" };

export class Minimap implements Scenery {
  private readonly context: CanvasRenderingContext2D;
  private readonly wood = new Set<Actor>();
  private readonly people = new Set<Actor>();
  private drawnAt = -Infinity;

  constructor(private readonly machine: Harvester, private readonly reach: number) {
    const canvas = Object.assign(el<HTMLCanvasElement>("canvas.panel#minimap"), { width: SIZE, height: SIZE });
    this.context = document.body.appendChild(canvas).getContext("2d", { willReadFrequently: true })!;
  }

  add(actor: Actor): void {
    if (lookOf(actor) && lookOf(actor)!.kind !== "branch") this.wood.add(actor);
    if ("person" in actor.thing && actor.thing.name?.endsWith("/pelvis")) this.people.add(actor);
  }

  move(): void {}

  remove(actor: Actor): void {
    this.wood.delete(actor);
    this.people.delete(actor);
  }

  update(target: Actor | undefined, signs?: Signs): void {
    if (performance.now() - this.drawnAt < INTERVAL) return;
    this.drawnAt = performance.now();
    const { context, machine } = this, front = machine.link("front"), centre = machine.link("pillar").position;
    context.resetTransform();
    context.clearRect(0, 0, SIZE, SIZE);
    context.setTransform(SIZE / 2 / RANGE, 0, 0, -SIZE / 2 / RANGE, SIZE / 2, SIZE / 2);
    context.rotate(Math.PI / 2 - front.heading);
    context.translate(-centre.x, -centre.y);
    this.disc(centre, this.reach, "#ffffff14");
    for (const tree of signs?.standing ?? []) this.disc(tree.position, 0.9, ORANGE);
    signs?.places.forEach(([x, y], k) => this.disc({ x, y }, 0.7, k ? "#4db8ffcc" : YELLOW));
    if (target) this.disc(target.position, 1.1, "#ff4d9d");
    for (const actor of this.wood) {
      if (actor.position.distanceTo(centre) < 2 * RANGE) this.drawWood(actor, lookOf(actor) as Wood);
    }
    this.line(machine.link("rear").point(-0.4, 0, 0), machine.link("rear").point(-3.6, 0, 0), 2.6, "#f0a30a");
    this.line(front.point(0.2, 0, 0), front.point(3.4, 0, 0), 2.6, "#f0a30a");
    this.line(centre, machine.link("head").position, 0.4, "#fff");
    this.disc(machine.link("head").position, 0.55, "#fff");
    for (const { position } of this.people) { // Someone beyond the map's edge is shown on it.
      const place = position.clone().sub(centre).clampLength(0, RANGE - 1.5).add(centre);
      this.disc(place, 1.3, "#fff");
      this.disc(place, 0.95, "#ff2d20");
    }
  }

  private drawWood(actor: Actor, { kind, species, dbh, from, to }: Wood): void {
    if (kind === "stump") return this.disc(actor.position, 0.22, "#8a8478");
    if (kind === "tree" && !from) return this.disc(actor.position, 0.22 + 1.1 * dbh, COLOURS[species]);
    const shift = kind === "log" ? (from + to) / 2 : 0, colour = kind === "log" ? "#d9b98a" : `${COLOURS[species]}99`;
    this.line(actor.point(0, 0, from - shift), actor.point(0, 0, to - shift), 0.25, colour);
  }

  private disc({ x, y }: { x: number; y: number }, radius: number, colour: string): void {
    this.context.fillStyle = colour;
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.context.fill();
  }

  private line(from: { x: number; y: number }, to: { x: number; y: number }, width: number, colour: string): void {
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width }).beginPath();
    this.context.moveTo(from.x, from.y);
    this.context.lineTo(to.x, to.y);
    this.context.stroke();
  }
}
