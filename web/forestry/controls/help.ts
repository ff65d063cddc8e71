/** The help overlay, in which every control can be changed. */

import { button, el, setText } from "../../core/dom.ts";
import { remember } from "../../core/settings.ts";
import { primary } from "../../core/widgets.ts";
import { AxesPage } from "./axes_page.ts";
import { type Bindings, isUsable } from "./bindings.ts";
import type { Hands } from "./hands.ts";
import { worded } from "../display/hints.ts";
import type { HarvestScene } from "../types.ts";

const FIRST_TREE = [
  "Drive up to the marked tree: {drive+} {steer+} {steer-}",
  "Set the open head low on its stem: {slew+} {slew-} {reach+} {reach-} {lift+} {lift-}",
  "Grip it {grip}, saw it off {saw+} and tilt it down {tilt}",
  "Feed to length {next_length} and cut {saw+}, log after log",
  "Drop the top {grip} and tilt up {tilt}",
];
const FIRST_LOAD = [
  "Drive up beside a pile {drive+} {steer+} {steer-} and turn the seat to the bunk {seat}",
  "Open the grapple {grapple+}, bring it over the pile's middle {slew+} {slew-} {reach+} {reach-} and turn it along the logs {rotator+} {rotator-}",
  "Lower it {lift-}, close it tight {grapple-} and lift the logs clear of the stakes {lift+}",
  "Lay them down in the bunk before you open. Keep to one product, by the mark on the logs' ends",
  "Drive to the landing, and stack each product on its own lot, square to the lane",
];

/** The help opens by itself at the first visit to each kind of machine. */
export function helpedSetting({ bunk }: HarvestScene): string {
  return bunk ? "helped.forwarder" : "helped";
}

export class Help {
  private readonly element = el("div.overlay#help");
  private readonly cells: { action: string; key: HTMLElement; pad: HTMLElement }[] = [];
  private readonly steps = el("ol");
  private readonly devices = el("p.quiet");
  private readonly said = el("p#rebound");
  private readonly controls = el("div");
  private readonly axes: AxesPage;
  private readonly turn = button("", () => this.showAxes(!!this.axes.element.hidden));
  private readonly first: string[];
  private readonly setting: string;
  private choosing: { action: string; device: "key" | "pad" } | null = null;
  private shown = "";

  constructor(private readonly bindings: Bindings, private readonly hands: Hands, scene: HarvestScene) {
    const { exercise, others, bunk } = scene;
    this.setting = helpedSetting(scene);
    this.first = bunk ? FIRST_LOAD : FIRST_TREE;
    const applies = (action: string) => action !== "follow" || !!others;
    const [crane, head, simulator] = Object.entries(bindings.groups).map(([title, rows]) =>
      el(
        "section",
        el("h3", title),
        ...Object.entries(rows).filter(([action]) => applies(action)).map(([action, [label]]) =>
          this.row(action, label)
        ),
      )
    );
    simulator.append(
      el("p.quiet", "Drag to look about, and scroll to zoom. Click any control to change it."),
      this.devices,
    );
    const start = primary("Start driving", () => this.toggle(false), "Or press Esc");
    const restore = button("Restore the usual controls", () => (bindings.reset(), this.say("")));
    const buttons = el("div.tools", this.turn, restore, start);
    const top = el("div.top", el("h2", exercise?.title ?? (bunk ? "Your first load" : "Your first tree")), buttons);
    const task = [
      ...exercise ? [el("p", exercise.goal)] : [],
      ...!exercise || exercise.fells || bunk ? [this.steps] : [],
    ];
    this.axes = new AxesPage(bindings, hands.pads, (text) => this.say(text));
    this.controls.append(...task, el("div.columns", crane, head, simulator));
    this.said.role = "status";
    this.element.append(el("div.panel", top, this.said, el("div.scrolling", this.controls, this.axes.element)));
    this.element.onpointerdown = ({ target }) => target === this.element && this.toggle(false);
    this.element.hidden = true;
    document.body.append(this.element);
    addEventListener("keydown", (event) => this.keyDown(event), { capture: true });
  }

  toggle(open = !!this.element.hidden): void {
    this.element.hidden = !open;
    this.hands.suspended = open;
    this.showAxes(false);
    remember(this.setting, true);
  }

  update(): void {
    if (this.element.hidden) return;
    if (this.controls.hidden) return this.axes.update();
    const { bindings } = this, { pads } = this.hands, input = this.choosing?.device === "pad" && pads.moved();
    if (input) {
      const other = bindings.bindPad(this.choosing!.action, pads.layout, input);
      this.announce(other, (action) => bindings.padName(action, pads.layout));
    }
    const state = JSON.stringify([bindings.version, pads.layout, pads.attached, this.choosing]);
    if (state === this.shown) return;
    this.shown = state;
    for (const { action, key, pad } of this.cells) {
      const device = this.choosing?.action === action && this.choosing.device;
      setText(key, device === "key" ? "Press…" : bindings.keyName(action));
      setText(pad, device === "pad" ? "Move…" : bindings.padName(action, pads.layout));
    }
    this.steps.replaceChildren(
      ...this.first.map((step) => el("li", ...worded(step, (name) => bindings.keyName(name)))),
    );
    const found = pads.layout === "gamepad" ? "A gamepad is attached." : "Joysticks are attached.";
    setText(this.devices, pads.attached ? found : "To use a gamepad or two joysticks, attach them and press a button.");
  }

  private showAxes(shown: boolean): void {
    [this.controls.hidden, this.axes.element.hidden] = [shown, !shown];
    setText(this.turn, shown ? "Keys and buttons" : "Joystick axes");
    this.hands.pads.calibration.cancel();
    this.choose(null);
  }

  private say(text: string): void {
    setText(this.said, text);
  }

  /** `other` is the action that had the control which was chosen. */
  private announce(other: string | undefined, nameOf: (action: string) => string): void {
    const [own, swapped] = [this.choosing!.action, other].map((action) =>
      action &&
      `${this.bindings.label(action)} ${nameOf(action) === "–" ? "has no control now" : `is now on ${nameOf(action)}`}.`
    );
    this.choose(null);
    this.say(swapped ? `${own} That was in use, so they are swapped: ${swapped}` : own!);
  }

  private row(action: string, label: string): HTMLElement {
    const [key, pad] = (["key", "pad"] as const).map((device) => {
      const made = button("", () => this.choose({ action, device }), `Change: ${label}`);
      Object.assign(made.dataset, { action, device });
      return made;
    });
    this.cells.push({ action, key, pad });
    return el("div.binding", el("span", label), key, pad);
  }

  private choose(choosing: Help["choosing"]): void {
    this.choosing = choosing;
    this.say("");
    this.hands.pads.startListening();
  }

  private keyDown(event: KeyboardEvent): void {
    if (this.element.hidden || (!this.choosing && event.code !== "Escape")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!this.choosing) return this.toggle(false);
    if (this.choosing.device !== "key" || event.code === "Escape") return this.choose(null);
    if (!isUsable(event.code) || event.ctrlKey || event.altKey || event.metaKey) {
      return this.say("The browser keeps Ctrl, Alt, Tab and their like for itself. Press another key, or Esc.");
    }
    this.announce(this.bindings.bindKey(this.choosing.action, event.code), (action) => this.bindings.keyName(action));
  }
}
