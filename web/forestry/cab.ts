/** A harvest on show: the forest, the machine, the display and the controls, put together. */

import { button, el, setText } from "../core/dom.ts";
import { recall, remember } from "../core/settings.ts";
import type { Page, Presentation } from "../core/presentation.ts";
import type { RunEvent } from "../core/wire.ts";
import { CAMERAS, Cameras } from "./cameras.ts";
import { Bindings } from "./controls/bindings.ts";
import { Hands } from "./controls/hands.ts";
import { Help } from "./controls/help.ts";
import { Rumble } from "./controls/rumble.ts";
import { Dashboard } from "./display/dashboard.ts";
import { Hints } from "./display/hints.ts";
import { Lesson } from "./display/lesson.ts";
import { Marker } from "./display/marker.ts";
import { Minimap } from "./display/minimap.ts";
import { Signs } from "./display/signs.ts";
import { StemPlan } from "./display/stem_plan.ts";
import { Impacts } from "./impacts.ts";
import { Landscape } from "./landscape/landscape.ts";
import { Harvester } from "./machine/harvester.ts";
import { Sawdust } from "./machine/sawdust.ts";
import { Sound } from "./sound.ts";
import type { HarvestScene, Status } from "./types.ts";

const HANDED_BACK: Record<string, string> = {
  asked: "You have the controls.",
  finished: "The operator has finished. You have the controls.",
  stuck: "The operator cannot get on from here. You have the controls.",
};

export class Cab implements Presentation {
  private readonly bindings = new Bindings();
  private readonly sound = new Sound();
  private readonly rumble = new Rumble();
  private readonly hints = new Hints();
  private readonly activity = document.body.appendChild(el("span.badge#activity"));
  private readonly buttons = new Map<string, HTMLButtonElement>();
  private readonly landscape: Landscape;
  private readonly machine: Harvester;
  readonly cameras: Cameras;
  private readonly dashboard: Dashboard;
  private readonly minimap: Minimap;
  private readonly marker: Marker;
  private readonly plan = new StemPlan();
  private readonly lesson?: Lesson;
  private readonly signs?: Signs;
  private readonly sawdust: Sawdust;
  private readonly hands: Hands;
  private readonly help: Help | null;
  private hinting = recall("hints", true);
  private welcomed = recall("helped", false);
  private time = 0;

  constructor(private readonly page: Page, private readonly scene: HarvestScene) {
    const { view, stage, link } = page, drivable = !!link && !scene.unattended;
    this.landscape = new Landscape(view, scene);
    this.machine = new Harvester(view, scene, this.landscape.reflections);
    this.cameras = new Cameras(view, this.machine, this.landscape.ground, drivable ? "cab" : "chase");
    this.dashboard = new Dashboard(scene);
    this.minimap = new Minimap(this.machine, scene.reach);
    this.marker = new Marker(view.scene, this.landscape.ground);
    this.lesson = scene.exercise && new Lesson(scene.exercise);
    this.signs = scene.marks && new Signs(view.scene, this.landscape.ground, scene.marks);
    this.sawdust = new Sawdust(view.scene);
    this.hands = new Hands(this.bindings, link, (action) => this.press(action));
    this.help = drivable ? new Help(this.bindings, this.hands, scene.exercise) : null;
    stage.sceneries.push(this.landscape.woods, this.machine, this.minimap, new Impacts(stage, this.sound, this.rumble));
    stage.listeners.push((event) => this.hear(event));
    page.timeBar?.mark("felled");
    this.addButtons(drivable);
    addEventListener("keydown", ({ code, ctrlKey, altKey, metaKey }) => {
      const camera = code.startsWith("Digit") && CAMERAS[Number(code.slice("Digit".length)) - 1];
      if (camera && !ctrlKey && !altKey && !metaKey && !this.bindings.actionOf(code)) this.cameras.choose(camera);
    });
  }

  update(seconds: number): void {
    const { stage, link, player } = this.page, status = stage.status as Status, head = this.machine.link("head");
    const driving = !!link?.driving && !this.scene.unattended;
    const running = link ? link.connected && !link.state.paused : player!.playing;
    const target = driving && this.hinting ? stage.actors.get(status.target ?? -1) : undefined;
    this.cameras.update(seconds);
    this.landscape.update(this.cameras.focus, stage.time, this.cameras.name === "map");
    this.machine.update(seconds, this.cameras.name === "cab");
    this.sawdust.update(Math.abs(stage.time - this.time), head, status.head.through > 0);
    this.time = stage.time;
    this.marker.update(target, head);
    this.signs?.update(status, stage.actors, stage.actors.get(status.target ?? -1), head);
    this.minimap.update(target, this.signs);
    this.plan.update(status);
    this.lesson?.update(status, driving);
    this.sound.update(status, running, this.dashboard.update(status, stage.time));
    this.rumble.update(driving && running && !status.operator ? status : null);
    const step = !running ? "paused" : status.operator ? "operator" : this.hinting ? status.advice : undefined;
    this.hints.show(driving ? step : undefined, (action) => this.nameOf(action));
    if (driving && !this.welcomed) this.help!.toggle(this.welcomed = true);
    this.help?.update();
    this.showButtons(status, driving);
  }

  private nameOf(action: string): string {
    const { onPad, pads } = this.hands, { bindings } = this;
    return onPad && bindings.pad(action, pads.layout)
      ? bindings.padName(action, pads.layout)
      : bindings.keyName(action);
  }

  private press(action: string): void {
    const { link, player } = this.page;
    if (action === "camera") this.cameras.next();
    else if (action === "pause") link ? link.togglePause() : player!.toggle();
    else if (action === "mute") this.sound.toggle();
    else if (action === "hints") remember("hints", this.hinting = !this.hinting);
    else if (action === "help") this.help?.toggle();
    else link?.input({ press: action });
  }

  private hear(event: RunEvent): void {
    if (event.kind === "handed_back") this.page.frame.say(HANDED_BACK[event.why as string] ?? HANDED_BACK.asked);
  }

  private addButtons(drivable: boolean): void {
    const cameras = CAMERAS.map((name, k) => {
      const made = button(name[0].toUpperCase() + name.slice(1), () => this.cameras.choose(name), `Camera ${k + 1}`);
      this.buttons.set(name, made);
      return made;
    });
    const labels = { mute: "Sound", ...drivable ? { operator: "Auto", hints: "Hints", help: "Help" } : {} };
    const others = Object.entries(labels).map(([action, label]) =>
      this.buttons.set(action, button(label, () => this.press(action))).get(action)!
    );
    this.page.frame.tools.append(el("div.tools.joined", ...cameras), ...others);
  }

  private showButtons(status: Status, driving: boolean): void {
    const on = { [this.cameras.name]: true, mute: !this.sound.muted, hints: this.hinting, operator: !!status.operator };
    for (const [name, made] of this.buttons) {
      made.classList.toggle("on", !!on[name]);
      made.hidden = ["operator", "hints", "help"].includes(name) && !driving;
    }
    setText(this.activity, status.operator ? `Operator: ${status.operator}` : "");
  }
}
