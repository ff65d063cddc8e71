/** Replays side by side under one time bar. Each is timed from the first touch of its controls. */

import { button, clock, el, setText, slider } from "../core/dom.ts";
import type { Page } from "../core/presentation.ts";
import { SPEEDS } from "../core/time_bar.ts";
import { select } from "../core/widgets.ts";
import type { Cab } from "../forestry/cab.ts";
import { type CameraName, CAMERAS } from "../forestry/cameras.ts";
import type { Status } from "../forestry/types.ts";
import { progressOf } from "./progress.ts";
import { frameOf } from "./widgets.ts";

const LEAD_IN = 1; // s before that touch
const TICK = 100; // ms

class Side {
  readonly element: HTMLElement;
  private readonly frame: HTMLIFrameElement;
  private readonly figures = el("span.figure");

  constructor(title: string, address: string) {
    this.frame = frameOf(`${address}&bare=1`, title);
    this.element = el("figure", el("figcaption", el("b", title), this.figures), this.frame);
  }

  /** Once it has loaded. */
  get page(): (Page & { presentation: Cab }) | undefined {
    return (this.frame.contentWindow as { worksite?: Page & { presentation: Cab } } | null)?.worksite;
  }

  get start(): number {
    return Math.max((this.page!.player!.recording.moments.get("begun")?.[0] ?? 0) - LEAD_IN, 0);
  }

  get length(): number {
    return this.page!.player!.recording.end - this.start;
  }

  get time(): number {
    return this.page!.player!.time - this.start;
  }

  caption(): void {
    const { stage, presentation } = this.page!;
    if (!stage.status) return;
    const status = presentation.fleet.own.statusIn(stage.status as Status);
    setText(this.figures, progressOf(status));
  }
}

export class Replays {
  readonly element: HTMLElement;
  private readonly sides: Side[];
  private readonly play = button("Pause", () => this.toggle());
  private readonly bar = slider(0, 1, "Time", (time) => this.seek(time));
  private readonly clock = el("span.figure");
  private readonly speed = select("Speed", SPEEDS.map((speed) => [`${speed}`, `${speed}×`]));
  private readonly camera = select("Camera", CAMERAS.map((name) => [name, `Camera: ${name}`]));
  private playing = true;
  private started: Side[] = [];

  /** `sources` are addresses, by their titles. */
  constructor(sources: Record<string, string>, onBack: () => void) {
    this.sides = Object.entries(sources).map(([title, address]) => new Side(title, address));
    [this.speed.value, this.camera.value] = ["1", "chase"];
    this.camera.onchange = () =>
      this.started.forEach((side) => side.page!.presentation.cameras.choose(this.camera.value as CameraName));
    const controls = el(
      "div.actions",
      button("Back", onBack),
      this.play,
      this.clock,
      this.bar,
      this.speed,
      this.camera,
    );
    this.element = el("div#replays", el("div.sides", ...this.sides.map((side) => side.element)), controls);
    const timer = setInterval(() => this.element.isConnected ? this.update() : clearInterval(timer), TICK);
  }

  private get longest(): Side {
    return this.started.toSorted((a, b) => b.length - a.length)[0];
  }

  private toggle(): void {
    this.playing = !this.playing;
    if (this.playing && this.longest?.time >= this.longest?.length) this.seek(0);
  }

  private seek(time: number): void {
    for (const side of this.started) side.page!.player!.seek(side.start + time);
  }

  private update(): void {
    const loaded = this.sides.filter((side) => side.page);
    if (loaded.length > this.started.length) {
      this.started = loaded;
      this.seek(0);
    }
    if (!loaded.length) return;
    const { time, length } = this.longest;
    if (time >= length) this.playing = false;
    for (const side of loaded) {
      Object.assign(side.page!.player!, { playing: this.playing, speed: Number(this.speed.value) });
      side.caption();
    }
    Object.assign(this.bar, { max: length, valueAsNumber: time });
    setText(this.clock, `${clock(Math.max(time, 0))} / ${clock(length)}`);
    setText(this.play, this.playing ? "Pause" : "Play");
  }
}
