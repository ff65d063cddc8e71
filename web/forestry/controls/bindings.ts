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

/** A standard gamepad's buttons, in the browser's order. */
const BUTTON_NAMES = "A,B,X,Y,LB,RB,LT,RT,Back,Start,LS press,RS press,Pad ↑,Pad ↓,Pad ←,Pad →".split(",");
const named = (name: string) => press(GAMEPAD, BUTTON_NAMES.indexOf(name));
const X = 0, Y = 1, RIGHT_X = 2, RIGHT_Y = 3; // axes; a gamepad's left stick has the first two
const GAMEPAD = 0, LEFT = 0, RIGHT = 1; // devices

type Row = [label: string, key: string, gamepad: PadInput | null, joysticks: PadInput | null];

type Rows = Record<string, Row>;

/** An action that ends in + or − pushes the lever of that name. As in a real cab, pulling a stick back lifts. */
const crane = (tool: string): Rows => ({
  "slew+": ["Swing left", "KeyA", axis(GAMEPAD, X, -1), axis(LEFT, X, -1)],
  "slew-": ["Swing right", "KeyD", axis(GAMEPAD, X, 1), axis(LEFT, X, 1)],
  "reach+": ["Reach out", "KeyW", axis(GAMEPAD, Y, -1), axis(LEFT, Y, -1)],
  "reach-": ["Pull in", "KeyS", axis(GAMEPAD, Y, 1), axis(LEFT, Y, 1)],
  "lift+": ["Raise", "KeyI", axis(GAMEPAD, RIGHT_Y, 1), axis(RIGHT, Y, 1)],
  "lift-": ["Lower", "KeyK", axis(GAMEPAD, RIGHT_Y, -1), axis(RIGHT, Y, -1)],
  "rotator+": [`Turn ${tool} left`, "KeyJ", axis(GAMEPAD, RIGHT_X, -1), axis(RIGHT, X, -1)],
  "rotator-": [`Turn ${tool} right`, "KeyL", axis(GAMEPAD, RIGHT_X, 1), axis(RIGHT, X, 1)],
  "telescope+": ["Extend (joint mode)", "KeyE", named("RS press"), press(LEFT, 6)],
  "telescope-": ["Retract (joint mode)", "KeyQ", named("LS press"), press(LEFT, 7)],
  "mode": ["Boom-tip or joint mode", "KeyB", null, null],
  "fine": ["Slowly (hold)", "ShiftLeft", named("LT"), null],
});
const HEAD: Rows = {
  "grip": ["Close or open the head", "KeyG", named("RB"), press(LEFT, 0)],
  "saw+": ["Saw (hold)", "Space", named("RT"), press(RIGHT, 0)],
  "tilt": ["Tilt down or up", "KeyT", named("LB"), press(LEFT, 1)],
  "gather": ["Gathering arms on or off", "KeyR", null, press(RIGHT, 6)],
  "next_length": ["Feed to the next length", "KeyF", named("A"), press(RIGHT, 1)],
  "other_length": ["Choose another length", "KeyN", named("X"), press(RIGHT, 4)],
  "feed+": ["Feed forward", "KeyX", named("Y"), press(RIGHT, 2)],
  "feed-": ["Feed back", "KeyZ", named("B"), press(RIGHT, 3)],
};
/** On sticks, the right rocker works the grapple as the left one does the telescope. */
const GRAPPLE: Rows = {
  "grapple+": ["Open the grapple (hold)", "KeyG", named("RB"), press(RIGHT, 6)],
  "grapple-": ["Close the grapple (hold)", "Space", named("RT"), press(RIGHT, 7)],
  "seat": ["Turn the seat", "KeyT", named("LB"), press(LEFT, 1)],
};
const DRIVING: Rows = {
  "drive+": ["Drive forward", "ArrowUp", named("Pad ↑"), press(LEFT, 2)],
  "drive-": ["Reverse", "ArrowDown", named("Pad ↓"), press(LEFT, 3)],
  "steer+": ["Steer left", "ArrowLeft", named("Pad ←"), press(LEFT, 4)],
  "steer-": ["Steer right", "ArrowRight", named("Pad →"), press(LEFT, 5)],
};
const SIMULATOR: Rows = {
  "operator": ["Automatic operator", "KeyO", null, null],
  "camera": ["Next camera (or 1 to 5)", "KeyC", named("Back"), press(RIGHT, 5)],
  "follow": ["Follow the next machine", "KeyV", null, null],
  "pause": ["Pause", "KeyP", named("Start"), null],
  "finish": ["Finish (press twice)", "Enter", null, null],
  "mute": ["Sound", "KeyM", null, null],
  "hints": ["Hints", "KeyU", null, null],
  "help": ["This help", "KeyH", null, null],
};
const GROUPS: Record<string, Record<string, Rows>> = {
  harvester: { "Crane": crane("head"), "Head and driving": { ...HEAD, ...DRIVING }, "Simulator": SIMULATOR },
  forwarder: { "Crane": crane("grapple"), "Grapple and driving": { ...GRAPPLE, ...DRIVING }, "Simulator": SIMULATOR },
};

const KEY_NAMES: Record<string, string> = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" };

/** The browser or the system keeps these, or does not say when they are let go. */
const UNUSABLE = /^(Control|Alt|Meta|OS|Tab$|CapsLock|ContextMenu|PrintScreen|Fn|F1[12]$|Unidentified|$)/;

export const isUsable = (code: string) => !UNUSABLE.test(code);

/** Whether an action works the machine, and not the simulator round it. */
export const worksMachine = (action: string) => action === "operator" || !(action in SIMULATOR);

const DEVICES = ["key", "gamepad", "joysticks"] as const;
type Device = typeof DEVICES[number];
type Changes = Record<string, string | PadInput | null>;

export class Bindings {
  /** Counts the changes. */
  version = 0;
  readonly groups: Record<string, Rows>;
  readonly actions: string[];
  private readonly rows: Rows;
  private readonly changed: Record<string, Changes>;
  private readonly setting: string;

  /** Each kind of machine keeps its own changes, since the same keys do other things. */
  constructor(isForwarder: boolean) {
    this.groups = isForwarder ? GROUPS.forwarder : GROUPS.harvester;
    this.rows = Object.assign({}, ...Object.values(this.groups));
    this.actions = Object.keys(this.rows);
    this.setting = isForwarder ? "bindings.forwarder" : "bindings";
    this.changed = Object.fromEntries(DEVICES.map((device) => [device, recall(`${this.setting}.${device}`, {})]));
  }

  label(action: string): string {
    return this.rows[action][0].replace(/ \(.*/, "");
  }

  key(action: string): string | null {
    const key = this.changed.key[action], [, usual] = this.rows[action];
    return (typeof key === "string" && isUsable(key)) || key === null ? key : usual;
  }

  pad(action: string, layout: Layout): PadInput | null {
    const input = this.changed[layout][action], [, , gamepad, joysticks] = this.rows[action];
    return typeof input === "object" ? input : { gamepad, joysticks }[layout];
  }

  actionOf(code: string): string | undefined {
    return this.actions.find((action) => this.key(action) === code);
  }

  /** An action that had the key gets the other's old one, and is returned. */
  bindKey(action: string, code: string): string | undefined {
    const other = this.actionOf(code);
    if (other) this.changed.key[other] = this.key(action);
    this.save("key", action, code);
    return other === action ? undefined : other;
  }

  bindPad(action: string, layout: Layout, input: PadInput): string | undefined {
    const other = this.actions.find((name) => JSON.stringify(this.pad(name, layout)) === JSON.stringify(input));
    if (other) this.changed[layout][other] = this.pad(action, layout);
    this.save(layout, action, input);
    return other === action ? undefined : other;
  }

  /** The browser may number two joysticks either way round. */
  swapSticks(): void {
    for (const action of this.actions) {
      const input = this.pad(action, "joysticks");
      if (input && input.pad <= RIGHT) this.save("joysticks", action, { ...input, pad: RIGHT - input.pad });
    }
  }

  reset(): void {
    for (const device of DEVICES) remember(`${this.setting}.${device}`, this.changed[device] = {});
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
    if (layout === "gamepad") return `${index < RIGHT_X ? "Left" : "Right"} stick ${arrow}`;
    return `Stick ${pad + 1} ${!sign ? `button ${index + 1}` : index < RIGHT_X ? arrow : `axis ${index + 1} ${arrow}`}`;
  }

  private save(device: Device, action: string, value: string | PadInput): void {
    this.changed[device][action] = value;
    remember(`${this.setting}.${device}`, this.changed[device]);
    this.version++;
  }
}
