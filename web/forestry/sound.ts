/** The machine's sounds, all synthesised. A browser allows none before the first key or click. */

import { recall, remember } from "../core/settings.ts";
import type { Status } from "./types.ts";

const VOLUME = 0.5;
const IDLE = 46, WORKING = 78; // Hz, the firing rate of a six-cylinder engine

/** A source through a filter, whose pitch and loudness glide to where they are set. */
class Voice {
  private readonly gain: GainNode;

  constructor(
    output: AudioNode,
    private readonly source: OscillatorNode | AudioBufferSourceNode,
    filter: BiquadFilterOptions,
  ) {
    this.gain = new GainNode(output.context, { gain: 0 });
    source.connect(new BiquadFilterNode(output.context, filter)).connect(this.gain).connect(output);
    source.start();
  }

  set(loudness: number, pitch = 0, glide = 0.08): void {
    const now = this.gain.context.currentTime;
    this.gain.gain.setTargetAtTime(loudness, now, glide);
    if (this.source instanceof OscillatorNode) this.source.frequency.setTargetAtTime(pitch, now, glide);
  }
}

class Band {
  readonly context = new AudioContext();
  readonly master = new GainNode(this.context, { gain: 0 });
  private readonly hiss = new AudioBuffer({ length: 88200, sampleRate: 44100 });
  readonly engine = this.tone("sawtooth", { type: "lowpass", frequency: 260, Q: 3 });
  readonly beat = this.tone("square", { type: "lowpass", frequency: 110 });
  readonly pump = this.tone("sawtooth", { type: "bandpass", frequency: 900, Q: 3 });
  readonly chain = this.tone("sawtooth", { type: "bandpass", frequency: 1700, Q: 0.7 });
  readonly rollers = this.tone("square", { type: "bandpass", frequency: 420, Q: 1.2 });
  readonly alarm = this.tone("sine", { type: "allpass" });
  readonly chips: Voice;
  readonly bark: Voice;

  constructor() {
    this.hiss.copyToChannel(Float32Array.from({ length: this.hiss.length }, () => 2 * Math.random() - 1), 0);
    this.chips = new Voice(this.master, this.noise(), { type: "bandpass", frequency: 3200, Q: 0.6 });
    this.bark = new Voice(this.master, this.noise(), { type: "bandpass", frequency: 700, Q: 0.8 });
    this.master.connect(new DynamicsCompressorNode(this.context)).connect(this.context.destination);
  }

  /** Noise below a frequency, which dies away. */
  burst(loudness: number, frequency: number, seconds: number): void {
    const { context } = this, source = this.noise(), gain = new GainNode(context, { gain: loudness });
    source.connect(new BiquadFilterNode(context, { frequency, Q: 4 })).connect(gain).connect(this.master);
    gain.gain.setTargetAtTime(0, context.currentTime, seconds / 5);
    source.start(0, Math.random());
    source.stop(context.currentTime + seconds);
  }

  private noise(): AudioBufferSourceNode {
    return new AudioBufferSourceNode(this.context, { buffer: this.hiss, loop: true });
  }

  private tone(type: OscillatorType, filter: BiquadFilterOptions): Voice {
    return new Voice(this.master, new OscillatorNode(this.context, { type, frequency: IDLE }), filter);
  }
}

export class Sound {
  muted = recall("muted", false);
  private band: Band | null = null;
  private crackedAt = 0;

  constructor() {
    const start = () => void (this.band ??= new Band()).context.resume();
    addEventListener("keydown", start);
    addEventListener("pointerdown", start);
    document.addEventListener("visibilitychange", () => document.hidden && this.setVolume(0));
  }

  toggle(): void {
    remember("muted", this.muted = !this.muted);
  }

  update({ levers, head, ended }: Status, running: boolean, alarm: boolean): void {
    const { band } = this, lever = (name: string) => Math.abs(levers[name] ?? 0);
    if (!band) return;
    this.setVolume(running && !this.muted && !ended ? VOLUME : 0);
    const oil = Math.min(lever("slew") + lever("lift") + lever("reach") + lever("telescope") + lever("steer"), 1);
    const feed = Math.min(Math.abs(head.feed_speed) / 4, 1), cutting = head.through > 0;
    const effort = Math.min(0.6 * oil + lever("drive") + feed + (head.sawing ? 0.8 : 0), 1);
    const firing = IDLE + (WORKING - IDLE) * Math.sqrt(effort);
    band.engine.set(0.16 + 0.1 * effort, firing, 0.35);
    band.beat.set(0.12, firing / 2 + 0.7, 0.35);
    band.pump.set(0.05 * oil, 4 * firing + 60 * oil);
    band.chain.set(head.sawing ? 0.3 : 0, head.sawing ? cutting ? 270 : 390 : 80);
    band.chips.set(cutting ? 0.3 : 0, 0, 0.03);
    band.rollers.set(0.16 * Math.sqrt(feed), 12 + 55 * feed);
    band.bark.set(0.35 * feed);
    band.alarm.set(alarm && performance.now() % 500 < 250 ? 0.2 : 0, 950, 0.01);
  }

  /** `strength` runs from 0 to 1. */
  impact(strength: number, crown: boolean): void {
    this.band?.burst(1 + 5 * strength, 130, 0.5 + strength);
    this.band?.burst(0.4 * strength, crown ? 2600 : 600, crown ? 1.3 : 0.2);
  }

  /** A branch at the knives. */
  crack(): void {
    if (performance.now() - this.crackedAt < 50) return;
    this.crackedAt = performance.now();
    this.band?.burst(0.3, 1200 + 2000 * Math.random(), 0.09);
  }

  private setVolume(volume: number): void {
    this.band?.master.gain.setTargetAtTime(volume, this.band.context.currentTime, 0.05);
  }
}
