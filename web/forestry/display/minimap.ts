/** A small map that turns with the followed machine: stems, logs, roads, the landing, people, machines and their reach. */

import { Vector3 } from "three";
import { el } from "../../core/dom.ts";
import type { Actor, Scenery } from "../../core/stage.ts";
import type { Fleet } from "../machine/fleet.ts";
import type { Machine } from "../machine/machine.ts";
import { PLAN_COLOURS } from "../landscape/marked_out.ts";
import { LANE_WIDTH, LOT_DEPTH, placeAt } from "../landscape/roadside.ts";
import type { Mark } from "../products.ts";
import { type Landing, type Line, lookOf, type Plan, type Status, type Tree, type Wood } from "../types.ts";
import { PINK } from "./marker.ts";
import { YELLOW } from "./crane_target.ts";
import { BLUE, ORANGE, type Signs } from "./signs.ts";

const SIZE = 320; // pixels
const RANGE = 19, FORWARDER_RANGE = 22; // m
const INTERVAL = 100; // ms
const COLOURS = { pine: "#e09a58", spruce: "#58b273", birch: "#e8eccd" };
const REACH_COLOUR = "#ffffff14", FELLED_OPACITY = "99";

/** `size` is a disc's radius or a line's width, in m. */
interface Pen {
  size: number;
  colour: string;
}

const PENS = {
  marked: { size: 0.9, colour: ORANGE },
  nextPlace: { size: 0.7, colour: YELLOW },
  laterPlace: { size: 0.7, colour: `${BLUE}cc` },
  target: { size: 1.1, colour: PINK },
  stump: { size: 0.22, colour: "#8a8478" },
  log: { size: 0.25, colour: "#d9b98a" },
  frame: { size: 2.6, colour: "#f0a30a" },
  otherFrame: { size: 2.6, colour: "#9cc7e6" },
  crane: { size: 0.4, colour: "#fff" },
  head: { size: 0.55, colour: "#fff" },
  lane: { size: LANE_WIDTH, colour: "#ffffff40" },
  aim: { size: 1.1, colour: PINK },
  halo: { size: 1.3, colour: "#fff" },
  person: { size: 0.95, colour: "#ff2d20" },
} satisfies Record<string, Pen>;
const TREE_GROWTH = 1.1; // by which a tree's disc is larger than a stump's, for each m of diameter
const FRAMES = [["rear", -0.4, -3.6], ["front", 0.2, 3.4]] as const; // from and to, in m along each
const FORWARDER_FRAMES = [["rear", -0.4, -1], ["front", 0.2, 3.8]] as const;
const BUNK_SIDE = 0.3, LOT_OPACITY = "55";
const ROAD_OPACITY = "40", BOUNDARY_WIDTH = 0.3; // m
const RIM = 1.5; // m inside the map's edge, where someone beyond it is shown
const NUMBER = {
  radius: 2.1, // m, of the disc under a machine's number
  rim: 2.4,
  behind: 2.5,
  text: { font: "bold 26px sans-serif", fillStyle: "#14191c", textAlign: "center", textBaseline: "middle" },
};

function pathThrough(lines: Line[]): Path2D {
  return new Path2D(lines.map((line) => `M${line.join("L")}`).join(""));
}

export class Minimap implements Scenery {
  private readonly context: CanvasRenderingContext2D;
  private readonly wood = new Set<Actor>();
  private readonly people = new Set<Actor>();
  private readonly plan?: (Plan & { paths: Path2D[] }) | null;
  private drawnAt = -Infinity;

  constructor(
    parent: HTMLElement,
    private readonly fleet: Fleet,
    private readonly marks: Mark[],
    private readonly landing?: Landing | null,
    plan?: Plan | null,
  ) {
    this.plan = plan && { ...plan, paths: [plan.roads, plan.avoid, plan.boundary].map(pathThrough) };
    const canvas = Object.assign(el<HTMLCanvasElement>("canvas.panel#minimap"), { width: SIZE, height: SIZE });
    this.context = parent.appendChild(canvas).getContext("2d", { willReadFrequently: true })!;
  }

  private get range(): number {
    return this.fleet.followed.bunk ? FORWARDER_RANGE : RANGE;
  }

  add(actor: Actor): void {
    const look = lookOf(actor);
    if (look && look.kind !== "branch" && !(look as Tree).rooted) this.wood.add(actor);
    if ("person" in actor.thing && actor.thing.name?.endsWith("/pelvis")) this.people.add(actor);
  }

  move(): void {}

  remove(actor: Actor): void {
    this.wood.delete(actor);
    this.people.delete(actor);
  }

  update(target: Actor | undefined, aim: Status["aim"], signs?: Signs): void {
    if (performance.now() - this.drawnAt < INTERVAL) return;
    this.drawnAt = performance.now();
    const { context, fleet, range } = this, machine = fleet.followed;
    const centre = machine.link("pillar").position;
    context.resetTransform();
    context.clearRect(0, 0, SIZE, SIZE);
    context.setTransform(SIZE / 2 / range, 0, 0, -SIZE / 2 / range, SIZE / 2, SIZE / 2);
    context.rotate(Math.PI / 2 - machine.facing);
    context.translate(-centre.x, -centre.y);
    if (this.plan) this.drawPlan(this.plan.paths, this.plan.road_width);
    if (this.landing) this.drawLanding(this.landing);
    for (const each of fleet.machines) {
      this.disc(each.link("pillar").position, { size: each.reach, colour: REACH_COLOUR });
    }
    for (const tree of signs?.standing ?? []) this.disc(tree.position, PENS.marked);
    signs?.places.forEach(([x, y], k) => this.disc({ x, y }, k ? PENS.laterPlace : PENS.nextPlace));
    if (target) this.disc(target.position, PENS.target);
    for (const actor of this.wood) {
      if (actor.position.distanceTo(centre) < 2 * range) this.drawWood(actor, lookOf(actor) as Wood);
    }
    for (const each of fleet.machines) this.drawMachine(each);
    if (fleet.isSeveral) fleet.machines.forEach((each) => this.drawNumber(each, centre));
    if (this.landing && machine.bunk) this.pointToLanding(this.landing, centre);
    if (aim) this.disc(this.within(new Vector3(aim[0], aim[1], 0), centre, RIM), PENS.aim);
    for (const { position } of this.people) {
      const place = this.within(position, centre, RIM);
      this.disc(place, PENS.halo);
      this.disc(place, PENS.person);
    }
  }

  /** A place, or the point so far inside the map's edge in its direction. */
  private within(place: Vector3, centre: Vector3, rim: number): Vector3 {
    return place.clone().sub(centre).setZ(0).clampLength(0, this.range - rim).add(centre);
  }

  private drawPlan([roads, avoid, boundary]: Path2D[], roadWidth: number): void {
    const { context } = this;
    Object.assign(context, { strokeStyle: PLAN_COLOURS.roads + ROAD_OPACITY, lineWidth: roadWidth }).stroke(roads);
    Object.assign(context, { fillStyle: PLAN_COLOURS.avoid + LOT_OPACITY }).fill(avoid);
    Object.assign(context, { strokeStyle: PLAN_COLOURS.boundary, lineWidth: BOUNDARY_WIDTH }).stroke(boundary);
  }

  private drawLanding(landing: Landing): void {
    this.line(placeAt(landing, landing.ends[0], 0), placeAt(landing, landing.ends[1], 0), PENS.lane);
    for (const [product, start, end, side] of landing.lots) {
      const left = side * (landing.face + LOT_DEPTH / 2), colour = this.marks[product].colour + LOT_OPACITY;
      this.line(placeAt(landing, start, left), placeAt(landing, end, left), { size: LOT_DEPTH, colour });
    }
  }

  private pointToLanding({ place: [x, y] }: Landing, centre: Vector3): void {
    const place = new Vector3(x, y, centre.z);
    if (place.distanceTo(centre) > this.range) this.label("L", place, centre, PENS.halo.colour);
  }

  private drawMachine(machine: Machine): void {
    const pen = machine === this.fleet.followed ? PENS.frame : PENS.otherFrame, head = machine.link("head").position;
    for (const [role, from, to] of machine.bunk ? FORWARDER_FRAMES : FRAMES) {
      this.line(machine.link(role).point(from, 0, 0), machine.link(role).point(to, 0, 0), pen);
    }
    if (machine.bunk) {
      const { link, headboard, length, width } = machine.bunk, frame = machine.linkNamed(link);
      for (const y of [width / 2, -width / 2]) {
        this.line(frame.point(headboard, y, 0), frame.point(headboard - length, y, 0), { ...pen, size: BUNK_SIDE });
      }
    }
    this.line(machine.link("pillar").position, head, PENS.crane);
    this.disc(head, PENS.head);
  }

  /** On its rear frame, or at the map's edge in its direction. */
  private drawNumber(machine: Machine, centre: Vector3): void {
    const { colour } = machine === this.fleet.followed ? PENS.frame : PENS.otherFrame;
    this.label(String(machine.index + 1), machine.link("rear").point(-NUMBER.behind, 0, 0), centre, colour);
  }

  private label(text: string, at: Vector3, centre: Vector3, colour: string): void {
    const { context } = this, scale = this.range / RANGE, place = this.within(at, centre, scale * NUMBER.rim);
    this.disc(place, { size: scale * NUMBER.radius, colour });
    const { x, y } = context.getTransform().transformPoint({ x: place.x, y: place.y });
    context.save();
    context.resetTransform();
    Object.assign(context, NUMBER.text).fillText(text, x, y);
    context.restore();
  }

  private drawWood(actor: Actor, { kind, species, dbh, from, to, product }: Wood): void {
    if (kind === "stump") return this.disc(actor.position, PENS.stump);
    if (kind === "tree" && !from) {
      return this.disc(actor.position, { size: PENS.stump.size + TREE_GROWTH * dbh, colour: COLOURS[species] });
    }
    const shift = kind === "log" ? (from + to) / 2 : 0;
    const paint = this.marks[product ?? -1]?.colour ?? PENS.log.colour;
    const pen = { ...PENS.log, colour: kind === "log" ? paint : COLOURS[species] + FELLED_OPACITY };
    this.line(actor.point(0, 0, from - shift), actor.point(0, 0, to - shift), pen);
  }

  private disc({ x, y }: { x: number; y: number }, { size, colour }: Pen): void {
    this.context.fillStyle = colour;
    this.context.beginPath();
    this.context.arc(x, y, size, 0, 2 * Math.PI);
    this.context.fill();
  }

  private line(from: { x: number; y: number }, to: { x: number; y: number }, { size, colour }: Pen): void {
    Object.assign(this.context, { strokeStyle: colour, lineWidth: size }).beginPath();
    this.context.moveTo(from.x, from.y);
    this.context.lineTo(to.x, to.y);
    this.context.stroke();
  }
}
