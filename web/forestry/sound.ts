/** The machine's sounds, all synthesised. A browser allows none before the first key or click. */

import { recall, remember } from "../core/settings.ts";
import { MS_PER_S } from "../core/units.ts";
import { headOf, type Status } from "./types.ts";

// Pitches and frequencies are in Hz, times in s, and loudnesses are gains. A glide is the time that a change takes.
const VOLUME = { loudness: 0.5, glide: 0.05 };
const USUAL_GLIDE = 0.08;
const NOISE = { sampleRate: 44100, length: 88200 };

const FILTERS = {
  engine: { type: "lowpass", frequency: 260, Q: 3 },
  beat: { type: "lowpass", frequency: 110 },
  pump: { type: "bandpass", frequency: 900, Q: 3 },
  chain: { type: "bandpass", frequency: 1700, Q: 0.7 },
  rollers: { type: "bandpass", frequency: 420, Q: 1.2 },
  alarm: { type: "allpass" },
  chips: { type: "bandpass", frequency: 3200, Q: 0.6 },
  bark: { type: "bandpass", frequency: 700, Q: 0.8 },
} satisfies Record<string, BiquadFilterOptions>;

/** Its pitches are the firing rates of six cylinders. */
const ENGINE = { idle: 46, working: 78, loudness: 0.16, louder: 0.16, glide: 0.2 };
const FIRINGS_PER_RADIAN = 3 / (2 * Math.PI);
const EFFORT = { oil: 0.6, saw: 0.8 }; // of the engine's whole, as guessed for a machine without hydraulics
const FULL_FEED = 4; // m/s
const BEAT = { loudness: 0.12, detuning: 0.7 }; // an octave under the engine
const PUMP = { loudness: 0.05, harmonic: 4, higher: 60 };
const CHAIN = { loudness: 0.3, cutting: 270, free: 390, stopping: 80 };
const CHIPS = { loudness: 0.3, glide: 0.03 };
const ROLLERS = { loudness: 0.16, pitch: 12, higher: 55 };
const BARK = { loudness: 0.35 };
const ALARM = { loudness: 0.2, pitch: 950, period: 0.5, glide: 0.01 };

const NEARBY = 12; // m within which a sound has its whole loudness
const NEIGHBOUR = { loudness: 0.5, detuning: 1.04 }; // of another machine, whose engine does not keep step

// Bursts of noise:
const BURST = { resonance: 4, fadings: 5 }; // It falls by e this many times before it is stopped.
const THUD = { loudness: 1, louder: 5, frequency: 130, seconds: 0.5 };
const CROWN = { loudness: 0.4, frequency: 2600, seconds: 1.3 }, KNOCK = { loudness: 0.4, frequency: 600, seconds: 0.2 };
const CRACK = { loudness: 0.3, frequency: 1200, higher: 2000, seconds: 0.09, apart: 0.05 };

/** The share of a sound's loudness that is left after so many m. */
export function attenuation(distance: number): number {
  return Math.min(NEARBY / distance, 1);
}

/** How far the valves are open, how fast it feeds and how hard the engine works, from 0 to 1, and the engine's pitch. */
function workOf(status: Status) {
  const { levers, engine } = status, head = headOf(status);
  const feed = Math.min(Math.abs(head.feed_speed) / FULL_FEED, 1);
  if (engine) return { oil: engine.flow, feed, effort: engine.load, firing: FIRINGS_PER_RADIAN * engine.revs };
  const lever = (name: string) => Math.abs(levers[name] ?? 0);
  const oil = Math.min(lever("slew") + lever("lift") + lever("reach") + lever("telescope") + lever("steer"), 1);
  const effort = Math.min(EFFORT.oil * oil + lever("drive") + feed + (head.sawing ? EFFORT.saw : 0), 1);
  return { oil, feed, effort, firing: ENGINE.idle + (ENGINE.working - ENGINE.idle) * Math.sqrt(effort) };
}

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

  set(loudness: number, pitch = 0, glide = USUAL_GLIDE): void {
    const now = this.gain.context.currentTime;
    this.gain.gain.setTargetAtTime(loudness, now, glide);
    if (this.source instanceof OscillatorNode) this.source.frequency.setTargetAtTime(pitch, now, glide);
  }
}

class Synthesiser {
  readonly context = new AudioContext();
  readonly master = new GainNode(this.context, { gain: 0 });
  private readonly hiss = new AudioBuffer(NOISE);
  readonly engine = this.tone("sawtooth", FILTERS.engine);
  readonly beat = this.tone("square", FILTERS.beat);
  readonly pump = this.tone("sawtooth", FILTERS.pump);
  readonly chain = this.tone("sawtooth", FILTERS.chain);
  readonly rollers = this.tone("square", FILTERS.rollers);
  readonly alarm = this.tone("sine", FILTERS.alarm);
  readonly otherEngine = this.tone("sawtooth", FILTERS.engine);
  readonly otherChain = this.tone("sawtooth", FILTERS.chain);
  readonly chips: Voice;
  readonly bark: Voice;

  constructor() {
    this.hiss.copyToChannel(Float32Array.from({ length: this.hiss.length }, () => 2 * Math.random() - 1), 0);
    this.chips = new Voice(this.master, this.noise(), FILTERS.chips);
    this.bark = new Voice(this.master, this.noise(), FILTERS.bark);
    this.master.connect(new DynamicsCompressorNode(this.context)).connect(this.context.destination);
  }

  /** Noise below a frequency, which dies away. */
  burst(loudness: number, frequency: number, seconds: number): void {
    const { context } = this, source = this.noise(), gain = new GainNode(context, { gain: loudness });
    source.connect(new BiquadFilterNode(context, { frequency, Q: BURST.resonance })).connect(gain).connect(this.master);
    gain.gain.setTargetAtTime(0, context.currentTime, seconds / BURST.fadings);
    source.start(0, Math.random());
    source.stop(context.currentTime + seconds);
  }

  private noise(): AudioBufferSourceNode {
    return new AudioBufferSourceNode(this.context, { buffer: this.hiss, loop: true });
  }

  private tone(type: OscillatorType, filter: BiquadFilterOptions): Voice {
    return new Voice(this.master, new OscillatorNode(this.context, { type, frequency: ENGINE.idle }), filter);
  }
}

export class Sound {
  muted = recall("muted", false);
  private synth: Synthesiser | null = null;
  private crackedAt = 0;

  constructor() {
    const start = () => void (this.synth ??= new Synthesiser()).context.resume();
    addEventListener("keydown", start);
    addEventListener("pointerdown", start);
    document.addEventListener("visibilitychange", () => document.hidden && this.setVolume(0));
  }

  toggle(): void {
    remember("muted", this.muted = !this.muted);
  }

  update(status: Status, running: boolean, alarm: boolean): void {
    const { synth } = this, { ended } = status, head = headOf(status);
    if (!synth) return;
    this.setVolume(running && !this.muted && !ended ? VOLUME.loudness : 0);
    const { oil, feed, effort, firing } = workOf(status), cutting = head.through > 0;
    synth.engine.set(ENGINE.loudness + ENGINE.louder * effort, firing, ENGINE.glide);
    synth.beat.set(BEAT.loudness, firing / 2 + BEAT.detuning, ENGINE.glide);
    synth.pump.set(PUMP.loudness * oil, PUMP.harmonic * firing + PUMP.higher * oil);
    if (head.sawing) synth.chain.set(CHAIN.loudness, cutting ? CHAIN.cutting : CHAIN.free);
    else synth.chain.set(0, CHAIN.stopping);
    synth.chips.set(cutting ? CHIPS.loudness : 0, 0, CHIPS.glide);
    synth.rollers.set(ROLLERS.loudness * Math.sqrt(feed), ROLLERS.pitch + ROLLERS.higher * feed);
    synth.bark.set(BARK.loudness * feed);
    const beeping = alarm && performance.now() / MS_PER_S % ALARM.period < ALARM.period / 2;
    synth.alarm.set(beeping ? ALARM.loudness : 0, ALARM.pitch, ALARM.glide);
  }

  /** The engine and the saw of another machine, so many m away. */
  hearNeighbour(status: Status, distance: number): void {
    const { effort, firing } = workOf(status), { sawing, through } = headOf(status);
    const share = NEIGHBOUR.loudness * attenuation(distance), { detuning } = NEIGHBOUR;
    this.synth?.otherEngine.set(share * (ENGINE.loudness + ENGINE.louder * effort), detuning * firing, ENGINE.glide);
    this.synth?.otherChain.set(sawing ? share * CHAIN.loudness : 0, through > 0 ? CHAIN.cutting : CHAIN.free);
  }

  /** `strength` runs from 0 to 1, as does the `share` of it that is heard. */
  impact(strength: number, crown: boolean, share: number): void {
    const { loudness, frequency, seconds } = crown ? CROWN : KNOCK;
    this.synth?.burst(share * (THUD.loudness + THUD.louder * strength), THUD.frequency, THUD.seconds + strength);
    this.synth?.burst(share * loudness * strength, frequency, seconds);
  }

  /** A branch at the knives. */
  crack(share: number): void {
    if (performance.now() - this.crackedAt < CRACK.apart * MS_PER_S) return;
    this.crackedAt = performance.now();
    this.synth?.burst(share * CRACK.loudness, CRACK.frequency + CRACK.higher * Math.random(), CRACK.seconds);
  }

  private setVolume(volume: number): void {
    this.synth?.master.gain.setTargetAtTime(volume, this.synth.context.currentTime, VOLUME.glide);
  }
}
