/** A harvest on show: the forest, the machines, the display and the controls, put together. */

import { button, capitalised, el, setText } from "../core/dom.ts";
import { recall, remember } from "../core/settings.ts";
import type { Page, Presentation } from "../core/presentation.ts";
import type { RunEvent } from "../core/wire.ts";
import { CAMERAS, Cameras } from "./cameras.ts";
import { Bindings } from "./controls/bindings.ts";
import { Handover } from "./controls/handover.ts";
import { Hands } from "./controls/hands.ts";
import { Help, helpedSetting } from "./controls/help.ts";
import { Rumble } from "./controls/rumble.ts";
import { Dashboard, soundsAlarm, warningOf } from "./display/dashboard.ts";
import { Elsewhere } from "./display/elsewhere.ts";
import { Footprint } from "./display/footprint.ts";
import { Hints } from "./display/hints.ts";
import { Legend } from "./display/legend.ts";
import { Lesson } from "./display/lesson.ts";
import { LogList } from "./display/log_list.ts";
import { Marker } from "./display/marker.ts";
import { Minimap } from "./display/minimap.ts";
import { Signs } from "./display/signs.ts";
import { StemPlan } from "./display/stem_plan.ts";
import { Impacts } from "./impacts.ts";
import { Landscape } from "./landscape/landscape.ts";
import { LogMarks } from "./landscape/log_marks.ts";
import { MarkedOut } from "./landscape/marked_out.ts";
import { Roadside } from "./landscape/roadside.ts";
import { Fleet } from "./machine/fleet.ts";
import { marksOf } from "./products.ts";
import { Sound } from "./sound.ts";
import type { HarvestScene, Status } from "./types.ts";

const HANDED_BACK: Record<string, string> = {
  asked: "You have the controls.",
  finished: "The operator has finished. You have the controls.",
  stuck: "The operator cannot get on from here. You have the controls.",
};

export class Cab implements Presentation {
  /** With the page's own machine in the place of the first. */
  private readonly scene: HarvestScene;
  private readonly bindings: Bindings;
  private readonly sound = new Sound();
  private readonly rumble = new Rumble();
  private readonly handover = new Handover();
  /** Panels are stacked in columns, so that none can cover another. */
  private readonly columns = { left: el("div"), middle: el("div"), right: el("div") };
  private readonly hints: Hints;
  private readonly elsewhere = new Elsewhere(this.columns.middle);
  private readonly activity = this.columns.left.appendChild(el("span.badge#activity"));
  private readonly buttons = new Map<string, HTMLButtonElement>();
  private readonly landscape: Landscape;
  readonly fleet: Fleet;
  readonly cameras: Cameras;
  private readonly dashboard: Dashboard;
  private readonly minimap: Minimap;
  private readonly marker: Marker;
  private readonly footprint: Footprint;
  private readonly logMarks: LogMarks;
  private readonly legend: Legend;
  private readonly logList: LogList;
  private readonly plan: StemPlan;
  private readonly lesson?: Lesson;
  private readonly signs?: Signs;
  private readonly hands: Hands;
  private readonly help: Help | null;
  private hinting = recall("hints", true);
  private welcomed: boolean;
  private time = 0;

  constructor(private readonly page: Page, whole: HarvestScene) {
    const seat = whole.others?.[page.seat - 1] ? page.seat : 0;
    const scene = this.scene = seat ? { ...whole, bunk: undefined, saw: undefined, ...whole.others![seat - 1] } : whole;
    const { view, stage, link } = page, drivable = !!link && !scene.unattended;
    const marks = marksOf(scene.products);
    this.bindings = new Bindings(!!scene.bunk);
    this.welcomed = recall(helpedSetting(scene), false);
    const { left, middle, right } = this.columns, below = el("div.below");
    document.body.append(el("div#displays", left, middle, right, below));
    this.hints = new Hints(middle, scene);
    this.landscape = new Landscape(view, scene);
    this.fleet = new Fleet(view, whole, this.landscape.reflections, seat);
    this.cameras = new Cameras(view, this.fleet, this.landscape.ground, drivable ? "cab" : "chase");
    this.plan = new StemPlan(below, marks);
    this.dashboard = new Dashboard(below, middle, scene, marks);
    middle.append(...page.frame.notices);
    this.logMarks = new LogMarks(view.scene, scene, marks);
    this.footprint = new Footprint(view.scene, this.landscape.ground);
    if (scene.landing) view.scene.add(new Roadside(scene.landing, marks, this.landscape.ground).group);
    if (scene.plan) view.scene.add(new MarkedOut(scene.plan, this.landscape.ground).group);
    this.minimap = new Minimap(right, this.fleet, marks, scene.landing, scene.plan);
    this.legend = new Legend(right, marks);
    this.logList = new LogList(right, marks);
    this.marker = new Marker(view.scene, this.landscape.ground);
    this.lesson = scene.exercise && new Lesson(left, scene.exercise);
    this.signs = scene.marks && new Signs(view.scene, this.landscape.ground, scene.marks);
    this.hands = new Hands(this.bindings, link, (action) => this.press(action));
    this.help = drivable ? new Help(this.bindings, this.hands, scene) : null;
    const impacts = new Impacts(stage, this.fleet, this.sound, this.rumble);
    const { woods, obstacles, ground } = this.landscape;
    stage.sceneries.push(
      woods,
      obstacles,
      ground.ruts,
      this.fleet,
      this.minimap,
      this.logMarks,
      this.footprint,
      impacts,
    );
    stage.listeners.push((event) => this.hear(event));
    page.timeBar?.mark("felled");
    this.addButtons(drivable);
    addEventListener("keydown", ({ code, ctrlKey, altKey, metaKey }) => {
      const camera = code.startsWith("Digit") && CAMERAS[Number(code.slice("Digit".length)) - 1];
      const isTaken = ctrlKey || altKey || metaKey || this.hands.suspended || this.bindings.actionOf(code);
      if (camera && !isTaken) this.cameras.choose(camera);
    });
  }

  /** The picture, the gauges and the sound are the followed machine's. The controls and the coach are its own. */
  update(seconds: number): void {
    const { stage, link, player } = this.page, { fleet } = this, all = stage.status as Status;
    const own = fleet.own.statusIn(all);
    const driving = !!link?.driving && !this.scene.unattended, isAway = fleet.followed !== fleet.own;
    const running = link ? link.connected && !link.state.paused && !link.ending : player!.playing;
    const target = driving && this.hinting ? stage.actors.get(own.target ?? -1) : undefined;
    const status = fleet.followed.statusIn(all), head = fleet.own.link("head");
    this.cameras.update(seconds);
    this.landscape.update(this.cameras.focus, stage.time, this.cameras.name === "map");
    fleet.update(all, seconds, Math.abs(stage.time - this.time), this.cameras.name === "cab");
    this.time = stage.time;
    this.marker.update(target, head);
    this.signs?.update(own, stage.actors, stage.actors.get(own.target ?? -1), head, fleet.own.link("pillar"));
    const aim = driving && this.hinting ? own.aim : undefined;
    this.footprint.update(fleet.own, own, driving && !own.operator, aim);
    this.minimap.update(target, aim, this.signs);
    this.legend.update(this.logMarks.counts, status.bunk);
    this.logList.update(status);
    this.plan.update(status);
    this.lesson?.update(own, driving);
    const felled = fleet.machines.reduce((sum, each) => sum + (each.statusIn(all).production.trees ?? 0), 0);
    this.dashboard.update(status, stage.time, felled, fleet.followed.bunk, this.sawHeight());
    this.playSounds(all, driving, running);
    const step = !running ? "paused" : own.operator && !own.ended ? "operator" : this.hinting ? own.advice : undefined;
    const nameOf = (action: string) => this.nameOf(action);
    this.hints.show(driving && !isAway && !(link?.state.held || link?.ending) ? step : undefined, own, nameOf);
    this.elsewhere.show(driving && isAway ? fleet.followed.name : undefined, warningOf(own, stage.time), nameOf);
    if (driving && !this.welcomed) this.help!.toggle(this.welcomed = true);
    this.help?.update();
    this.showButtons(all, driving);
  }

  /** m over the ground under it, for the machine that is followed. */
  private sawHeight(): number | undefined {
    const saw = this.fleet.followed.saw();
    return saw && saw.z - this.landscape.ground.heightAt(saw.x, saw.y);
  }

  /** A driver hears their own alarm, and feels their own machine, whichever they follow. */
  private playSounds(all: Status, driving: boolean, running: boolean): void {
    const { followed, machines } = this.fleet, { time } = this.page.stage, status = followed.statusIn(all);
    const own = this.fleet.own.statusIn(all);
    const ear = followed.eye(), neighbour = this.fleet.nearestTo(ear, machines.filter((each) => each !== followed));
    this.sound.update(status, running, soundsAlarm(status, time) || (driving && soundsAlarm(own, time)));
    if (neighbour) this.sound.hearNeighbour(neighbour.statusIn(all), neighbour.distanceTo(ear));
    this.rumble.update(driving && running && !own.operator ? own : null);
  }

  private nameOf(action: string): string {
    const { onPad, pads } = this.hands, { bindings } = this;
    return onPad && bindings.pad(action, pads.layout)
      ? bindings.padName(action, pads.layout)
      : bindings.keyName(action);
  }

  private press(action: string): void {
    const { link, player } = this.page;
    const isConfirming = this.handover.isAsking && action === "finish";
    this.handover.drop();
    if (isConfirming) this.handOver();
    else if (action === "finish") this.page.frame.finish();
    else if (action === "operator" && link?.driving) this.askToHandOver();
    else if (action === "camera") this.cameras.next();
    else if (action === "follow") this.followNext();
    else if (action === "pause") link ? link.togglePause() : player!.toggle();
    else if (action === "mute") this.sound.toggle();
    else if (action === "hints") remember("hints", this.hinting = !this.hinting);
    else if (action === "help") this.help?.toggle();
    else if (link?.driving) link.input({ press: action });
    else link?.onRefused();
  }

  private askToHandOver(): void {
    const own = this.fleet.own.statusIn(this.page.stage.status as Status);
    const question = this.handover.ask(own, `${this.bindings.keyName("finish")}, or click Auto,`);
    question ? this.page.frame.say(question) : this.handOver();
  }

  private handOver(): void {
    this.handover.drop();
    this.page.frame.say("");
    this.page.link!.input({ press: "operator" });
  }

  private followNext(): void {
    if (!this.fleet.isSeveral) return;
    this.fleet.followNext();
    this.cameras.cut();
  }

  private hear(event: RunEvent): void {
    if (!this.page.link?.driving || (event.seat ?? 0) !== this.fleet.own.index) return;
    if (event.kind === "handed_back") this.page.frame.say(HANDED_BACK[event.why as string] ?? HANDED_BACK.asked);
  }

  private addButtons(drivable: boolean): void {
    const cameras = CAMERAS.map((name, k) => {
      const made = button(capitalised(name), () => this.cameras.choose(name), `Camera ${k + 1}`);
      this.buttons.set(name, made);
      return made;
    });
    const labels = { mute: "Sound", ...drivable ? { operator: "Auto", hints: "Hints", help: "Help" } : {} };
    const click = (action: string) =>
      action === "operator" && this.handover.isAsking ? this.handOver() : this.press(action);
    const others = Object.entries(labels).map(([action, label]) =>
      this.buttons.set(action, button(label, () => click(action))).get(action)!
    );
    if (this.fleet.isSeveral) {
      const made = button("", () => this.followNext(), `Follow the next machine (${this.bindings.keyName("follow")})`);
      this.page.frame.tools.append(Object.assign(made, { id: "follow" }));
      this.buttons.set("follow", made);
    }
    this.page.frame.tools.append(el("div.tools.joined", ...cameras), ...others);
  }

  private showButtons(all: Status, driving: boolean): void {
    const own = this.fleet.own.statusIn(all);
    const on = { [this.cameras.name]: true, mute: !this.sound.muted, hints: this.hinting, operator: !!own.operator };
    for (const [name, made] of this.buttons) {
      made.classList.toggle("on", !!on[name]);
      made.disabled = name === "operator" && !!this.page.link?.state.paused;
      made.hidden = ["operator", "hints", "help"].includes(name) && !driving;
    }
    const { followed, machines, isSeveral } = this.fleet, { operator } = followed.statusIn(all);
    if (isSeveral) setText(this.buttons.get("follow")!, `Machine ${followed.index + 1} of ${machines.length}`);
    const lines = [...isSeveral ? [followed.name] : [], ...operator ? [`Operator: ${operator}`] : []];
    setText(this.activity, lines.join(" · "));
  }
}
