/** What each key, stick and button does. The driver's changes are remembered. */

import { recall, remember } from "../../core/settings.ts";

/** One way of a stick, with `sign` 1 or −1, or a button, with `sign` 0. `pad` counts the devices that are attached. */
export interface PadInput {
  pad: number;
  index: number;
  sign: number;
}

export type Layout = "gamepad" | "joysticks";

const axis = (pad: number, index: number, sign: number) => ({ pad, index, sign });
const press = (pad: number, index: number) => ({ pad, index, sign: 0 });

type Row = [label: string, key: string, gamepad: PadInput | null, joysticks: PadInput | null];

/** An action that ends in + or − pushes the lever of that name. As in a real cab, pulling a stick back lifts. */
export const GROUPS = {
  "Crane": {
    "slew+": ["Swing left", "KeyA", axis(0, 0, -1), axis(0, 0, -1)],
    "slew-": ["Swing right", "KeyD", axis(0, 0, 1), axis(0, 0, 1)],
    "reach+": ["Reach out", "KeyW", axis(0, 1, -1), axis(0, 1, -1)],
    "reach-": ["Pull in", "KeyS", axis(0, 1, 1), axis(0, 1, 1)],
    "lift+": ["Raise", "KeyI", axis(0, 3, 1), axis(1, 1, 1)],
    "lift-": ["Lower", "KeyK", axis(0, 3, -1), axis(1, 1, -1)],
    "rotator+": ["Turn head left", "KeyJ", axis(0, 2, -1), axis(1, 0, -1)],
    "rotator-": ["Turn head right", "KeyL", axis(0, 2, 1), axis(1, 0, 1)],
    "telescope+": ["Extend (joint mode)", "KeyE", press(0, 11), press(0, 6)],
    "telescope-": ["Retract (joint mode)", "KeyQ", press(0, 10), press(0, 7)],
    "mode": ["Boom-tip or joint mode", "KeyB", null, null],
    "fine": ["Slowly (hold)", "ShiftLeft", press(0, 6), null],
  },
  "Head and driving": {
    "grip": ["Close or open the head", "KeyG", press(0, 5), press(0, 0)],
    "saw+": ["Saw (hold)", "Space", press(0, 7), press(1, 0)],
    "tilt": ["Tilt down or up", "KeyT", press(0, 4), press(0, 1)],
    "next_length": ["Feed to the next length", "KeyF", press(0, 0), press(1, 1)],
    "other_length": ["Choose another length", "KeyN", press(0, 2), press(1, 4)],
    "feed+": ["Feed forward", "KeyX", press(0, 3), press(1, 2)],
    "feed-": ["Feed back", "KeyZ", press(0, 1), press(1, 3)],
    "drive+": ["Drive forward", "ArrowUp", press(0, 12), press(0, 2)],
    "drive-": ["Reverse", "ArrowDown", press(0, 13), press(0, 3)],
    "steer+": ["Steer left", "ArrowLeft", press(0, 14), press(0, 4)],
    "steer-": ["Steer right", "ArrowRight", press(0, 15), press(0, 5)],
  },
  "Simulator": {
    "operator": ["Automatic operator", "KeyO", null, null],
    "camera": ["Next camera (or 1 to 5)", "KeyC", press(0, 8), press(1, 5)],
    "pause": ["Pause", "KeyP", press(0, 9), null],
    "mute": ["Sound", "KeyM", null, null],
    "hints": ["Hints", "KeyU", null, null],
    "help": ["This help", "KeyH", null, null],
  },
} satisfies Record<string, Record<string, Row>>;

const ROWS: Record<string, Row> = Object.assign({}, ...Object.values(GROUPS));
export const ACTIONS = Object.keys(ROWS);

const KEY_NAMES: Record<string, string> = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" };
const BUTTON_NAMES = "A,B,X,Y,LB,RB,LT,RT,Back,Start,LS press,RS press,Pad ↑,Pad ↓,Pad ←,Pad →".split(",");

const DEVICES = ["key", "gamepad", "joysticks"] as const;
type Device = typeof DEVICES[number];
type Changes = Record<string, string | PadInput | null>;

export class Bindings {
  /** Counts the changes. */
  version = 0;
  private readonly changed = Object.fromEntries(
    DEVICES.map((device) => [device, recall<Changes>(`bindings.${device}`, {})]),
  );

  key(action: string): string | null {
    const key = this.changed.key[action];
    return typeof key === "string" || key === null ? key : ROWS[action][1];
  }

  pad(action: string, layout: Layout): PadInput | null {
    const input = this.changed[layout][action];
    return typeof input === "object" ? input : ROWS[action][layout === "gamepad" ? 2 : 3];
  }

  actionOf(code: string): string | undefined {
    return ACTIONS.find((action) => this.key(action) === code);
  }

  /** An action that had the key gets the other's old one. */
  bindKey(action: string, code: string): void {
    const other = this.actionOf(code);
    if (other) this.changed.key[other] = this.key(action);
    this.save("key", action, code);
  }

  bindPad(action: string, layout: Layout, input: PadInput): void {
    const other = ACTIONS.find((name) => JSON.stringify(this.pad(name, layout)) === JSON.stringify(input));
    if (other) this.changed[layout][other] = this.pad(action, layout);
    this.save(layout, action, input);
  }

  reset(): void {
    for (const device of DEVICES) remember(`bindings.${device}`, this.changed[device] = {});
    this.version++;
  }

  keyName(action: string): string {
    const code = this.key(action) ?? "–";
    return KEY_NAMES[code] ?? code.replace(/^(Key|Digit)|(?<=^Shift)Left$/, "");
  }

  padName(action: string, layout: Layout): string {
    const input = this.pad(action, layout);
    if (!input) return "–";
    const { pad, index, sign } = input, arrow = ["←→", "↑↓"][index % 2][sign > 0 ? 1 : 0];
    if (layout === "gamepad" && !sign) return BUTTON_NAMES[index] ?? `Button ${index + 1}`;
    if (layout === "gamepad") return `${index < 2 ? "Left" : "Right"} stick ${arrow}`;
    return `Stick ${pad + 1} ${!sign ? `button ${index + 1}` : index < 2 ? arrow : `axis ${index + 1} ${arrow}`}`;
  }

  private save(device: Device, action: string, value: string | PadInput): void {
    this.changed[device][action] = value;
    remember(`bindings.${device}`, this.changed[device]);
    this.version++;
  }
}
