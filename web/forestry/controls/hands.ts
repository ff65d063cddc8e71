/** Reads the keys and sticks on a clock of its own, so that slow drawing does not slow the controls. */

import { HEARTBEAT, type ServerLink } from "../../core/link.ts";
import { MS_PER_S, rounded } from "../../core/units.ts";
import { type Bindings, worksMachine } from "./bindings.ts";
import { Pads } from "./pads.ts";

const TICK = 15; // ms
const FIRST_PUSH = 0.15, RAMP_TIME = 0.9; // A key starts gently, and takes this many seconds to go on to full.
const KEY_PACE: Record<string, number> = { slew: 0.7, reach: 0.7, lift: 0.6, rotator: 0.6, feed: 0.6 };
const FINE = 0.3; // of a lever's travel, while it is worked slowly
const PRESSED = 0.5; // of its travel, for a stick or trigger that serves as a button
const DECIMALS = 2; // of a lever's value

export class Hands {
  readonly pads = new Pads();
  /** Whether a pad was touched more recently than a key. */
  onPad = false;
  /** While the help is open, nothing works but its own control. */
  suspended = false;
  private readonly held = new Map<string, number>(); // action: since when, in ms
  private readonly padPressed = new Set<string>();
  private readonly levers: string[];
  private readonly buttons: string[];
  private focused = true;
  private sent = "";
  private sentAt = 0;

  /** `onPress` gets every action that is not a lever. */
  constructor(
    private readonly bindings: Bindings,
    private readonly link: ServerLink | null,
    private readonly onPress: (action: string) => void,
  ) {
    this.levers = bindings.actions.filter((action) => action.endsWith("+")).map((action) => action.slice(0, -1));
    this.buttons = bindings.actions.filter((action) => !/[+-]$/.test(action) && action !== "fine");
    addEventListener("keydown", (event) => this.keyDown(event));
    addEventListener("keyup", (event) => {
      this.held.delete(this.actionOf(event) ?? "");
      if (event.key === "Meta") this.held.clear(); // macOS reports no other key's release while this one is down.
      this.tick();
    });
    addEventListener("focus", () => this.focused = true);
    addEventListener("blur", () => this.letGo());
    document.addEventListener(
      "visibilitychange",
      () => document.hidden ? this.letGo() : this.focused = document.hasFocus(),
    );
    setInterval(() => this.tick(), TICK);
  }

  /** Nothing is kept for later: a machine that is paused takes no press. */
  private isLive(action: string): boolean {
    if (this.suspended) return action === "help";
    return !this.link?.ending && !(this.link?.driving && this.link.state.paused && worksMachine(action));
  }

  private actionOf({ code }: KeyboardEvent): string | undefined {
    return this.bindings.actionOf(code) ?? this.bindings.actionOf(code.replace("ShiftRight", "ShiftLeft"));
  }

  private keyDown(event: KeyboardEvent): void {
    const action = this.actionOf(event);
    if (!action || !this.isLive(action) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.code === "Enter" && event.target instanceof HTMLButtonElement) return;
    if (this.link) event.preventDefault();
    if (event.repeat) return;
    [this.focused, this.onPad] = [true, false];
    if (this.buttons.includes(action)) this.onPress(action);
    else this.held.set(action, performance.now());
    this.tick();
  }

  private letGo(): void {
    this.focused = false;
    this.held.clear();
    this.link?.input({ press: "let_go" });
    this.tick();
  }

  private padValue(action: string): number {
    const value = this.focused && this.isLive(action)
      ? this.pads.value(this.bindings.pad(action, this.pads.layout))
      : 0;
    if (value) this.onPad = true;
    return value;
  }

  private push(lever: string, way: string, now: number): number {
    const since = this.held.get(lever + way);
    const ramp = since === undefined ? 0 : Math.min(FIRST_PUSH + (now - since) / MS_PER_S / RAMP_TIME, 1);
    return Math.max(ramp * (KEY_PACE[lever] ?? 1), this.padValue(lever + way));
  }

  private tick(): void {
    const now = performance.now();
    this.pads.poll();
    for (const action of this.buttons) {
      const down = this.pads.value(this.bindings.pad(action, this.pads.layout)) > PRESSED;
      if (down && !this.padPressed.has(action) && this.padValue(action)) this.onPress(action);
      down ? this.padPressed.add(action) : this.padPressed.delete(action);
    }
    if (!this.link?.driving || this.link.state.paused || this.suspended) this.held.clear();
    const pace = this.held.has("fine") || this.padValue("fine") ? FINE : 1;
    const levers = Object.fromEntries(
      this.levers.map((lever) => {
        const value = this.push(lever, "+", now) - (lever === "saw" ? 0 : this.push(lever, "-", now));
        return [lever, rounded(pace * value, DECIMALS)];
      }).filter(([, value]) => value),
    );
    const text = JSON.stringify(levers);
    if (text === this.sent && now - this.sentAt < HEARTBEAT) return;
    [this.sent, this.sentAt] = [text, now];
    this.link?.input({ levers });
  }
}
