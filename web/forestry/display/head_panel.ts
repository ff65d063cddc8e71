/** A harvester's part of the display: its head, the stem in that, and what it has cut. */

import { capitalised, el, setText } from "../../core/dom.ts";
import { CM_PER_M, MM_PER_M } from "../../core/units.ts";
import { type HarvestScene, headOf, type HeadStatus, type Status } from "../types.ts";
import { HeadPicture } from "./head_picture.ts";
import { Bar, Reading, row } from "./instruments.ts";

const BLUNT = 0.1; // of the chain's speed
const FEEDING = 0.05; // m/s
const WINDOW = 0.03; // m over the length, within which a log is right
const HALF_OPEN = 0.5;

function headState(head: HeadStatus): string {
  const { gathering, stem, stems = 0 } = head;
  const bunch = stems > (stem?.mass ? 1 : 0) ? `, ${stems} gathered` : gathering ? ", gathering" : "";
  return jawsState(head) + bunch;
}

function jawsState({ stem, sawing, feed_speed, opening, blunt = 0 }: HeadStatus): string {
  if (sawing) return blunt > BLUNT ? "Sawing, with a blunt chain" : "Sawing";
  if (Math.abs(feed_speed) > FEEDING) return "Feeding";
  return stem ? stem.mass ? `Holding ${stem.mass} kg` : "Gripping" : opening > HALF_OPEN ? "Open" : "Shut";
}

export class HeadPanel {
  private readonly readings = {
    species: new Reading("species", "Species"),
    diameter: new Reading("diameter", "Diameter", "mm"),
    fed: new Reading("fed", "Length", "cm"),
    target: new Reading("target", "Target", "cm"),
    saw: new Reading("saw-height", "Saw height", "cm"),
    trees: new Reading("trees", "Trees"),
    logs: new Reading("logs", "Logs"),
    volume: new Reading("volume", "Volume", "m³"),
  };
  private readonly fed = new Bar();
  private readonly head = new HeadPicture();
  private readonly state = el("label#head-state");
  private readonly site = el("label#site-trees");
  readonly tool: HTMLElement[];
  readonly production: HTMLElement[];

  constructor(private readonly scene: HarvestScene) {
    const { readings: r } = this;
    this.tool = [
      el("section.picture", this.head.element, this.state),
      el(
        "section.stem",
        row(r.species, r.diameter, r.fed, r.target, r.saw),
        this.fed.element,
        el("label", "Fed past the saw"),
      ),
    ];
    this.production = [row(r.trees, r.logs, r.volume), ...scene.others ? [this.site] : []];
  }

  /** `felled` are the trees of all the machines, which share the goal. */
  update(status: Status, felled: number, saw?: number): void {
    this.showHead(headOf(status), status.length ?? 0);
    const { trees, logs, volume } = status.production, { readings: r } = this;
    const { goal, others } = this.scene, outOf = goal ? `/${goal}` : "";
    r.trees.show(`${trees}${others ? "" : outOf}`);
    r.saw.show(saw === undefined ? "–" : String(Math.round(CM_PER_M * saw)));
    r.logs.show(String(logs));
    r.volume.show(volume.toFixed(2));
    setText(this.site, `All machines: ${felled}${outOf} trees`);
  }

  private showHead(head: HeadStatus, length: number): void {
    const { stem } = head, { readings: r } = this, over = (stem?.fed ?? 0) - length;
    this.head.update(head);
    setText(this.state, headState(head));
    r.species.show(stem ? capitalised(stem.species) : "–");
    r.diameter.show(stem ? (MM_PER_M * stem.diameter).toFixed(0) : "–");
    r.fed.show(stem ? String(Math.round(CM_PER_M * stem.fed)) : "–");
    r.target.show(stem && length ? (CM_PER_M * length).toFixed(0) : "–");
    this.fed.show(stem && length ? stem.fed / length : 0, over > WINDOW ? "bad" : over >= 0 ? "good" : "");
  }
}
