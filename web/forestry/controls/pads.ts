/** Gamepads and joysticks. */

import type { Layout, PadInput } from "./bindings.ts";
import { Calibration, USUAL_DEAD_ZONE } from "./calibration.ts";

const CURVE = 1.6; // above 1, the first part of a stick's travel is finer
const DELIBERATE = 0.6; // of its travel, for a control to count as chosen

const axisName = ({ index, id }: Gamepad, axis: number) => `${index} ${id} ${axis}`;

export class Pads {
  readonly calibration = new Calibration();
  private pads: Gamepad[] = [];
  private resting: number[][] = [];
  private readonly centred = new Set<string>(); // the joysticks' axes that have been seen in the middle

  get devices(): Gamepad[] {
    return this.pads;
  }

  get attached(): boolean {
    return this.pads.length > 0;
  }

  get layout(): Layout {
    return !this.attached || this.pads[0].mapping === "standard" ? "gamepad" : "joysticks";
  }

  /** A device with the standard gamepad layout is used alone. Any others are taken as joysticks, left first. */
  poll(): void {
    const all = [...navigator.getGamepads?.() ?? []].filter((pad): pad is Gamepad => !!pad?.connected);
    const standard = all.find((pad) => pad.mapping === "standard");
    this.pads = standard ? [standard] : all;
    this.calibration.measure(this.pads);
    const middle = Math.max(this.calibration.deadZone, USUAL_DEAD_ZONE);
    for (const [place, pad] of this.pads.entries()) {
      pad.axes.forEach((_, axis) =>
        Math.abs(this.position(place, axis)) < middle && this.centred.add(axisName(pad, axis))
      );
    }
  }

  /** From −1 to 1, as calibrated. */
  position(place: number, axis: number): number {
    const pad = this.pads[place];
    return pad ? this.calibration.position(pad, place, axis) : 0;
  }

  /** From 0 to 1. A joystick's axis counts once it has been centred, since a throttle rests wherever it was left. */
  value(input: PadInput | null): number {
    const pad = input && this.pads[input.pad];
    if (!pad) return 0;
    if (input.sign && pad.mapping !== "standard" && !this.centred.has(axisName(pad, input.index))) return 0;
    const raw = input.sign ? input.sign * this.position(input.pad, input.index) : pad.buttons[input.index]?.value;
    const { deadZone } = this.calibration;
    return raw > deadZone ? Math.min((raw - deadZone) / (1 - deadZone), 1) ** CURVE : 0;
  }

  /** Note where every control is now. Throttles and hats do not rest at 0. */
  startListening(): void {
    this.resting = this.pads.map((pad) => [...pad.axes]);
  }

  /** The control that has been moved since. */
  moved(): PadInput | null {
    for (const [pad, { axes, buttons }] of this.pads.entries()) {
      const button = buttons.findIndex(({ value }) => value > DELIBERATE);
      if (button >= 0) return { pad, index: button, sign: 0 };
      const index = axes.findIndex((value, k) =>
        Math.min(Math.abs(value), Math.abs(value - (this.resting[pad]?.[k] ?? value))) > DELIBERATE
      );
      if (index >= 0) return { pad, index, sign: Math.sign(axes[index]) };
    }
    return null;
  }
}
