/** A replay's time bar and speeds. */

import { button, clock, el, setText, slider } from "./dom.ts";
import type { Player } from "./player.ts";
import { PER_CENT } from "./units.ts";

export const SPEEDS = [0.25, 0.5, 1, 2, 4, 16];
const JUMP = 5; // s

export class TimeBar {
  private readonly play: HTMLButtonElement;
  private readonly bar: HTMLInputElement;
  private readonly marks = el("div.marks");
  private readonly time = el("span.figure#time");
  private readonly speeds: HTMLButtonElement[];

  constructor(private readonly player: Player) {
    this.play = button("Pause", () => player.toggle(), "Space");
    this.bar = slider(player.recording.start, player.recording.end, "Time", (time) => player.seek(time));
    this.bar.onpointerup = () => this.bar.blur();
    this.speeds = SPEEDS.map((speed) => button(`${speed}×`, () => player.speed = speed));
    const track = el("div.track", this.marks, this.bar);
    document.body.append(el("footer.panel#time-bar", this.play, this.time, track, el("div.tools", ...this.speeds)));
    addEventListener("keydown", (event) => {
      if (event.code === "Space" && !(event.target instanceof HTMLButtonElement)) player.toggle();
      else if (event.code === "ArrowLeft") player.seek(player.time - JUMP);
      else if (event.code === "ArrowRight") player.seek(player.time + JUMP);
      else return;
      event.preventDefault();
    });
  }

  /** Put a tick on the bar for each event of a kind. */
  mark(kind: string): void {
    const { moments, start, end } = this.player.recording;
    for (const time of moments.get(kind) ?? []) {
      this.marks.appendChild(el("i")).style.left = `${PER_CENT * (time - start) / (end - start)}%`;
    }
  }

  update(): void {
    const { player } = this;
    setText(this.play, player.playing ? "Pause" : "Play");
    setText(this.time, `${clock(player.time)} / ${clock(player.recording.end)}`);
    this.bar.valueAsNumber = player.time;
    this.speeds.forEach((made, k) => made.classList.toggle("on", SPEEDS[k] === player.speed));
  }
}
