/** The help's page on which each lever gets its axis, which can be reversed, and the sticks are calibrated. */

import { button, el, setText, slider } from "../../core/dom.ts";
import { PER_CENT } from "../../core/units.ts";
import type { Bindings, PadInput } from "./bindings.ts";
import { MOST_DEAD_ZONE } from "./calibration.ts";
import type { Pads } from "./pads.ts";

const NO_DEVICE = "No device is found. Attach your joysticks or gamepad, and press one of their buttons.";
const AT_REST = "Let go of the sticks, and press Calibrate.";
const MEASURING = "Move every stick and pedal to both ends of its travel, and then press Done.";

/** It fills from its middle. */
class Needle {
  private readonly fill = el("i");
  readonly element = el("div.bar.needle", this.fill);

  show(value: number): void {
    const half = PER_CENT / 2;
    Object.assign(this.fill.style, {
      marginLeft: `${half * (1 + Math.min(value, 0))}%`,
      width: `${half * Math.abs(value)}%`,
    });
  }
}

export class AxesPage {
  readonly element = el("div#axes");
  private readonly levers = el("section");
  private readonly devices = el("div");
  private readonly step = el("p#calibrating");
  private readonly calibrate = button("Calibrate", () => this.toggleMeasuring());
  private readonly deadZone: HTMLInputElement;
  private readonly deadZoneLabel = el("span.figure");
  private needles: [Needle, () => number][] = [];
  private shown = "";

  /** `say` tells the driver what a change has done. */
  constructor(
    private readonly bindings: Bindings,
    private readonly pads: Pads,
    private readonly say: (text: string) => void,
  ) {
    const { calibration } = pads;
    this.deadZone = slider(0, MOST_DEAD_ZONE, "Dead zone", (share) => calibration.setDeadZone(share));
    const forget = button("Forget the calibration", () => (calibration.reset(), say("The calibration is forgotten.")));
    const tools = [el("div.tools", this.calibrate, forget), el("div.tools", this.deadZone, this.deadZoneLabel)];
    this.element.append(
      el("div.columns", this.levers, el("section", el("h3", "Calibration"), this.step, ...tools, this.devices)),
    );
  }

  update(): void {
    const { pads, bindings } = this, { calibration } = pads;
    const state = JSON.stringify([
      bindings.version,
      pads.layout,
      pads.devices.map(({ id, axes }) => [id, axes.length]),
    ]);
    if (state !== this.shown) this.lay();
    this.shown = state;
    for (const [needle, read] of this.needles) needle.show(read());
    setText(this.step, !pads.attached ? NO_DEVICE : calibration.isMeasuring ? MEASURING : AT_REST);
    setText(this.calibrate, calibration.isMeasuring ? "Done" : "Calibrate");
    this.calibrate.disabled = !pads.attached;
    this.deadZone.valueAsNumber = calibration.deadZone;
    setText(this.deadZoneLabel, `Dead zone ${Math.round(PER_CENT * calibration.deadZone)}%`);
  }

  private toggleMeasuring(): void {
    const { calibration, devices } = this.pads;
    if (!calibration.isMeasuring) return calibration.begin(devices);
    const count = calibration.finish();
    this.say(
      count
        ? `${count} ${count > 1 ? "axes are" : "axis is"} calibrated.`
        : "No axis was moved, so nothing has changed.",
    );
  }

  private lay(): void {
    const { bindings, pads } = this;
    this.needles = [];
    const rows = bindings.actions.filter((action) => action.endsWith("-")).map((action) =>
      this.row(action.slice(0, -1))
    );
    const swap = button("Swap the left and the right stick", () => bindings.swapSticks());
    swap.hidden = pads.layout !== "joysticks" || pads.devices.length < 2;
    this.levers.replaceChildren(el("h3", "Levers"), ...rows, swap);
    this.devices.replaceChildren(...pads.devices.flatMap(({ id, axes }, pad) => [
      el("h3", `Stick ${pad + 1}: ${id ?? ""}`),
      el(
        "div.device",
        ...axes.map((_, axis) => el("label", `Axis ${axis + 1}`, this.needle(() => pads.position(pad, axis)))),
      ),
    ]));
  }

  private needle(read: () => number): HTMLElement {
    const made = new Needle();
    this.needles.push([made, read]);
    return made.element;
  }

  /** Its needle goes towards the way that is named on that side. */
  private row(lever: string): HTMLElement {
    const { bindings, pads } = this, { layout } = pads, ways = [`${lever}+`, `${lever}-`];
    const [first, second] = ways.map((action) => bindings.pad(action, layout)),
      names = ways.map((way) => bindings.label(way));
    const axes = pads.devices.flatMap(({ axes }, pad) => axes.map((_, index) => ({ pad, index })));
    const options = axes.map(({ pad, index }) => el("option", `Stick ${pad + 1}, axis ${index + 1}`));
    const kept = Object.assign(el("option", first?.sign ? "Not attached" : first ? "Buttons" : "None"), {
      disabled: true,
    });
    const select = Object.assign(el<HTMLSelectElement>("select", kept, ...options), { ariaLabel: names[0] });
    select.selectedIndex = 1 +
      axes.findIndex(({ pad, index }) => first?.sign && first.pad === pad && first.index === index);
    const bind = (inputs: PadInput[]) => {
      const others = inputs.map((input, k) => bindings.bindPad(ways[k], layout, input));
      const moved = others.filter((other): other is string => !!other && !ways.includes(other));
      this.say(
        moved.map((other) => `${bindings.label(other)} is now on ${bindings.padName(other, layout)}.`).join(" "),
      );
    };
    select.onchange = () =>
      bind([1, -1].map((way) => ({ ...axes[select.selectedIndex - 1], sign: way * (first?.sign || -1) })));
    const reverse = button("Reverse", () => bind([second!, first!]));
    Object.assign(reverse, { disabled: !first || !second, ariaLabel: `Reverse: ${names[0]}` });
    const needle = this.needle(() => pads.value(second) - pads.value(first));
    return el(
      "div.lever",
      el("div", el("div.ways", ...names.map((name) => el("span", name))), needle),
      select,
      reverse,
    );
  }
}
