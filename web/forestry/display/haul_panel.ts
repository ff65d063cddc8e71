/** A forwarder's part of the display: its grapple and scale, its load, and what is at the landing and left. */

import { MathUtils } from "three";
import { el, setText, svg } from "../../core/dom.ts";
import { PER_CENT } from "../../core/units.ts";
import type { Mark } from "../products.ts";
import type { Batch, Bunk, HaulStatus, Status } from "../types.ts";
import { Bar, Reading, row } from "./instruments.ts";

const NEARLY_FULL = 0.9; // of the payload
const OPEN = 0.5, PRESSING = -50; // m between the points, and kg on the scale
// In the picture's units, and degrees:
const TONG = { path: "M0 0C16 10 14 32 -10 40", x: 10, y: 20, perMetre: -38, least: -70, most: 14 };
const LOGS = { radius: 5.5, places: [[0, 50], [-10, 44], [10, 44], [0, 38], [-10, 32], [10, 32]] };

function total(batches: Batch[], column: number): number {
  return batches.reduce((sum, batch) => sum + batch[column], 0);
}

function stateOf({ held, grapple: { gap, weight } }: HaulStatus): string {
  const logs = total(held, 1);
  if (logs) return `${logs} ${logs > 1 ? "logs" : "log"}${held.length > 1 ? ", mixed" : ""}`;
  return weight < PRESSING ? "Pressing down" : gap > OPEN ? `Open ${gap.toFixed(1)} m` : "Shut";
}

export class HaulPanel {
  private readonly readings = {
    scale: new Reading("scale", "Crane scale", "kg"),
    logs: new Reading("bunk-logs", "Logs"),
    volume: new Reading("bunk-volume", "Load", "m³"),
    mass: new Reading("bunk-mass", "Weight", "kg"),
    loads: new Reading("loads", "Loads"),
    landed: new Reading("landed", "Landing", "m³"),
    left: new Reading("left", "In forest", "m³"),
  };
  private readonly bar = new Bar();
  private readonly state = el("label#grapple-state");
  private readonly payload = el("label#payload");
  private readonly counts = el("label#log-counts");
  private readonly tongs = [1, -1].map(() => svg("path", { class: "jaw", d: TONG.path }));
  private readonly logs = LOGS.places.map(([cx, cy]) => svg("circle", { cx, cy, r: LOGS.radius }));
  readonly tool: HTMLElement[];
  readonly production: HTMLElement[];

  constructor(private readonly marks: Mark[]) {
    const { readings: r } = this;
    const picture = svg(
      "svg",
      { viewBox: "-58 0 116 66", class: "head", role: "img", "aria-label": "The grapple" },
      ...this.logs,
      svg("path", { class: "hanger", d: "M0 2V12" }),
      ...this.tongs,
      svg("path", { class: "body", d: "M-6 9H6L14 18V24H-14V18Z" }),
    );
    this.tool = [
      el("section.picture", picture, this.state),
      el("section.bunk", row(r.scale, r.logs, r.volume, r.mass), this.bar.element, this.payload),
    ];
    this.production = [row(r.loads, r.landed, r.left), this.counts];
  }

  update(status: Status, { payload }: Bunk): void {
    const haul = status as HaulStatus, { bunk, landed, left } = haul, { readings: r } = this;
    const mass = total(bunk, 3), share = mass / payload;
    this.showGrapple(haul);
    r.logs.show(String(total(bunk, 1)));
    r.volume.show(total(bunk, 2).toFixed(2));
    r.mass.show(String(mass));
    this.bar.show(share, share > 1 ? "bad" : share > NEARLY_FULL ? "good" : "");
    setText(this.payload, `${Math.round(PER_CENT * share)}% of ${payload} kg${share > 1 ? " · Overloaded" : ""}`);
    r.loads.show(String(status.production.loads));
    r.landed.show(landed.volume.toFixed(1));
    r.left.show(left.volume.toFixed(1));
    setText(this.counts, `Logs: ${landed.logs} brought · ${left.logs} left`);
  }

  private showGrapple(haul: HaulStatus): void {
    const { gap, weight } = haul.grapple, turn = MathUtils.clamp(TONG.perMetre * gap, TONG.least, TONG.most);
    this.tongs.forEach((tong, k) =>
      tong.setAttribute("transform", `scale(${k ? -1 : 1} 1) translate(${TONG.x} ${TONG.y}) rotate(${turn})`)
    );
    const colours = haul.held.flatMap(([product, logs]) =>
      Array(Math.min(logs, this.logs.length)).fill(this.marks[product].colour)
    );
    this.logs.forEach((log, k) => log.setAttribute("fill", colours[k] ?? "none"));
    setText(this.state, stateOf(haul));
    this.readings.scale.show(String(Math.max(weight, 0)));
  }
}
