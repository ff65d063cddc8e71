/** Plays a recording onto a stage, at any speed and from any time. */

import type { Recording } from "./recording.ts";
import type { Stage } from "./stage.ts";

const READ_AHEAD = 1.5; // s of playing

export class Player {
  playing = true;
  speed = 1;
  time: number;
  private next = 0;
  private busy = false;
  private sought = true;
  private failure: unknown = null;

  constructor(readonly recording: Recording, private readonly stage: Stage) {
    this.time = recording.start;
  }

  seek(time: number): void {
    this.time = Math.min(Math.max(time, this.recording.start), this.recording.end);
    this.sought = true;
  }

  toggle(): void {
    if (!this.playing && this.time >= this.recording.end) this.seek(0);
    this.playing = !this.playing;
  }

  /** Throws what went wrong in reading ahead. */
  advance(seconds: number): void {
    if (this.failure) throw this.failure;
    if (!this.busy) this.read().catch((error) => this.failure = error);
    if (this.sought) return;
    if (this.playing) {
      this.time = Math.max(Math.min(this.time + seconds * this.speed, this.stage.newestTime), this.time);
    }
    if (this.time >= this.recording.end) this.playing = false;
    this.stage.advanceTo(this.time);
  }

  private async read(): Promise<void> {
    this.busy = true;
    const { recording, stage } = this;
    while (this.sought) {
      const time = this.time, { whole, rest, next } = await recording.cutAt(time);
      [whole, ...rest].forEach((frame) => stage.push(frame));
      [this.next, this.sought] = [next, this.time !== time];
    }
    while (!this.sought && this.next < recording.blockCount && stage.newestTime < this.time + READ_AHEAD * this.speed) {
      (await recording.frames(this.next++)).forEach((frame) => stage.push(frame));
    }
    this.busy = false;
  }
}
