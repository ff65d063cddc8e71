/** The cab's display. */

import { MathUtils } from "three";
import { clock, el, setText, svg } from "../../core/dom.ts";
import { CM_PER_M, MM_PER_M, PER_CENT, SECONDS_PER_HOUR } from "../../core/units.ts";
import type { EngineStatus, HarvestScene, HeadStatus, Status } from "../types.ts";
import { HeadPicture } from "./head_picture.ts";

const LOW_MARGIN = 0.25, NO_MARGIN = 0.1; // tipping margins at which it warns, and sounds the alarm
const HIGH_LOAD = 0.85; // of the crane's rating
const SETTLING = 1; // s after the start, in which the margin means nothing
const BLUNT = 0.1; // of the chain's speed
const FEEDING = 0.05; // m/s
const MOST_TILT = 27; // degrees that the level shows
const WINDOW = 0.03; // m over the length, within which a log is right
const LEVEL = { viewBox: "-32 -32 64 64", rings: [10, 20, 30], bubble: 4.5 }; // degrees
const HALF_OPEN = 0.5;
const KM_H = 3.6; // in a m/s
const RPM = 30 / Math.PI, BAR = 1e5; // in a rad/s, and in Pa
const REVS_STEP = 10; // rpm
const LABOURING = 0.95; // of the engine's torque

class Reading {
  private readonly value = el("b");
  readonly element: HTMLElement;

  constructor(id: string, label: string, unit = "") {
    this.value.id = id;
    this.element = el("div.reading", el("label", label), el("span", this.value, el("small", unit)));
  }

  show(text: string): void {
    setText(this.value, text);
  }
}

class Bar {
  private readonly fill = el("i");
  readonly element = el("div.bar", this.fill);

  show(share: number, mood = ""): void {
    this.fill.style.width = `${PER_CENT * MathUtils.clamp(share, 0, 1)}%`;
    this.fill.className = mood;
  }
}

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

export function warningOf({ person, load, margin, ended }: Status, time: number): string {
  const danger = person === undefined ? "" : `Stop. Someone is in the danger zone, ${person} m away.`;
  const remedy = load < 0 ? "The crane is jacking the machine up. Raise the head." : "Bring the crane in and down.";
  const tipping = time > SETTLING && margin < LOW_MARGIN ? `Risk of tipping. ${danger ? "" : remedy}` : "";
  return ended === "tipped" ? "The machine has tipped over." : `${danger} ${tipping}`.trim();
}

export function soundsAlarm({ ended, margin }: Status, time: number): boolean {
  return !ended && time > SETTLING && margin < NO_MARGIN;
}

export class Dashboard {
  private readonly readings = {
    species: new Reading("species", "Species"),
    diameter: new Reading("diameter", "Diameter", "mm"),
    fed: new Reading("fed", "Length", "cm"),
    target: new Reading("target", "Target", "cm"),
    load: new Reading("load", "Crane load", "%"),
    reach: new Reading("reach", "Reach", "m"),
    tilt: new Reading("tilt", "Tilt", "°"),
    speed: new Reading("speed", "Speed", "km/h"),
    revs: new Reading("revs", "Engine", "rpm"),
    pressure: new Reading("pressure", "Pressure", "bar"),
    trees: new Reading("trees", "Trees"),
    logs: new Reading("logs", "Logs"),
    volume: new Reading("volume", "Volume", "m³"),
  };
  private readonly bars = { fed: new Bar(), load: new Bar(), margin: new Bar(), engine: new Bar() };
  private readonly head = new HeadPicture();
  private readonly bubble = svg("circle", { class: "bubble", r: LEVEL.bubble });
  private readonly captions = {
    head: el("label#head-state"),
    mode: el("label#mode"),
    fuel: el("label#fuel"),
    pace: el("label#pace"),
    site: el("label#site-trees"),
  };
  private readonly engine = el("section.engine");
  private readonly warning = el("div#warning");

  constructor(private readonly scene: HarvestScene) {
    const { readings: r, bars, captions } = this;
    const row = (...readings: Reading[]) => el("div.row", ...readings.map(({ element }) => element));
    const rings = LEVEL.rings.map((degrees) => svg("circle", { r: degrees }));
    const level = svg("svg", { viewBox: LEVEL.viewBox, class: "level" }, ...rings, this.bubble);
    this.engine.append(row(r.revs, r.pressure), bars.engine.element, captions.fuel);
    this.warning.role = "alert";
    document.body.append(
      this.warning,
      el(
        "div.panel#dashboard",
        el("section.picture", this.head.element, captions.head),
        el(
          "section.stem",
          row(r.species, r.diameter, r.fed, r.target),
          bars.fed.element,
          el("label", "Fed past the saw"),
        ),
        el("section", row(r.load, r.reach), bars.load.element, captions.mode),
        this.engine,
        el("section.stance", level, el("div", row(r.tilt, r.speed), bars.margin.element, el("label", "Stability"))),
        el("section.production", row(r.trees, r.logs, r.volume), captions.pace, ...scene.others ? [captions.site] : []),
      ),
    );
  }

  /** `felled` are the trees of all the machines, which share the goal. */
  update(status: Status, time: number, felled: number): void {
    this.showHead(status.head, status.length ?? 0);
    this.showMachine(status);
    this.showEngine(status.engine);
    setText(this.warning, warningOf(status, time));
    const { trees, logs, volume } = status.production, { readings: r } = this;
    const { goal, others } = this.scene, outOf = goal ? `/${goal}` : "";
    r.trees.show(`${trees}${others ? "" : outOf}`);
    r.logs.show(String(logs));
    r.volume.show(volume.toFixed(2));
    const pace = status.m3_per_hour ?? (time ? SECONDS_PER_HOUR * volume / time : 0);
    setText(this.captions.pace, `${clock(status.clock ?? time)} · ${pace.toFixed(1)} m³ an hour`);
    setText(this.captions.site, others ? `All machines: ${felled}${outOf} trees` : "");
  }

  private showHead(head: HeadStatus, length: number): void {
    const { stem } = head, { readings: r } = this, over = (stem?.fed ?? 0) - length;
    this.head.update(head);
    setText(this.captions.head, headState(head));
    r.species.show(stem ? stem.species[0].toUpperCase() + stem.species.slice(1) : "–");
    r.diameter.show(stem ? (MM_PER_M * stem.diameter).toFixed(0) : "–");
    r.fed.show(stem ? String(Math.round(CM_PER_M * stem.fed)) : "–");
    r.target.show(stem && length ? (CM_PER_M * length).toFixed(0) : "–");
    this.bars.fed.show(stem && length ? stem.fed / length : 0, over > WINDOW ? "bad" : over >= 0 ? "good" : "");
  }

  private showEngine(engine?: EngineStatus): void {
    this.engine.style.display = engine ? "" : "none";
    if (!engine) return;
    this.readings.revs.show(String(REVS_STEP * Math.round(RPM * engine.revs / REVS_STEP)));
    this.readings.pressure.show((engine.pressure / BAR).toFixed(0));
    this.bars.engine.show(engine.load, engine.load > LABOURING ? "bad" : "");
    setText(this.captions.fuel, `Fuel ${engine.fuel_l.toFixed(2)} l · ${engine.l_per_h} l/h`);
  }

  private showMachine(
    { load, reach, roll, pitch, speed, margin, tip_mode }: Status,
  ): void {
    const { readings: r } = this, { radToDeg, clamp } = MathUtils;
    r.load.show(String(Math.round(PER_CENT * load)));
    r.reach.show(reach.toFixed(1));
    this.bars.load.show(load, load > HIGH_LOAD ? "bad" : "");
    setText(this.captions.mode, tip_mode ? "Boom-tip mode" : "Joint mode");
    r.tilt.show(radToDeg(Math.acos(Math.cos(roll) * Math.cos(pitch))).toFixed(0));
    r.speed.show(Math.abs(KM_H * speed).toFixed(1));
    this.bubble.setAttribute("cx", String(clamp(radToDeg(roll), -MOST_TILT, MOST_TILT)));
    this.bubble.setAttribute("cy", String(clamp(-radToDeg(pitch), -MOST_TILT, MOST_TILT)));
    this.bars.margin.show(margin, margin < LOW_MARGIN ? "bad" : "good");
  }
}
