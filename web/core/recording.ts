/** Reads a recording. Blocks stay compressed until they are played; only what each leaves behind is kept. */

import { type Frame, parseJson, POSE_BYTES, type SceneDescription, splitPiece, type Thing, viewOf } from "./wire.ts";

const OPENING_BYTES = 12, HEADER_BYTES = 9;
const BATCH = 32; // blocks inflated at once

type Bytes = Uint8Array<ArrayBuffer>;

async function inflate(packed: Bytes): Promise<Uint8Array> {
  const stream = new Response(packed).body!.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function unpack(packed: Bytes): Promise<Frame[]> {
  const [heads, rest] = splitPiece(await inflate(packed)), planes = splitPiece(rest)[1];
  const count = planes.length / POSE_BYTES, poses = new Uint8Array(planes.length);
  for (let plane = 0; plane < POSE_BYTES; plane++) {
    for (let row = 0; row < count; row++) poses[row * POSE_BYTES + plane] = planes[plane * count + row];
  }
  let at = 0;
  return parseJson<(Omit<Frame, "poses"> & { poses: number })[]>(heads).map((head) => (
    { ...head, poses: poses.subarray(at, at += head.poses * POSE_BYTES) }
  ));
}

/** One frame with the effect of many. */
function merged(frames: Frame[]): Frame {
  const things = new Map<number, Thing>(), rows = new Map<number, [Uint8Array, number]>(), gone: number[] = [];
  frames = frames.slice(Math.max(frames.findLastIndex((frame) => frame.whole), 0));
  for (const frame of frames) {
    for (const thing of frame.things ?? []) things.set(thing.id, thing);
    const view = viewOf(frame.poses);
    for (let at = 0; at < view.byteLength; at += POSE_BYTES) rows.set(view.getUint32(at, true), [frame.poses, at]);
    for (const id of frame.gone ?? []) {
      things.delete(id);
      rows.delete(id);
      gone.push(id);
    }
  }
  const poses = new Uint8Array(rows.size * POSE_BYTES);
  [...rows.values()].forEach(([bytes, at], row) => poses.set(bytes.subarray(at, at + POSE_BYTES), row * POSE_BYTES));
  const { time, status } = frames.at(-1)!;
  return { time, status, poses, gone, things: [...things.values()], whole: frames[0].whole };
}

export class Recording {
  scene!: SceneDescription;
  start = 0;
  /** When events happened, by their kind. */
  readonly moments = new Map<string, number[]>();
  private readonly blocks: { packed: Bytes; outcome: Frame }[] = [];

  static async read(file: Bytes, progress: (share: number) => void): Promise<Recording> {
    const recording = new Recording(), view = viewOf(file), packed: Bytes[] = [];
    for (let at = OPENING_BYTES; at < file.length;) {
      const kind = String.fromCharCode(file[at]);
      const contents = file.subarray(at + HEADER_BYTES, at += HEADER_BYTES + view.getUint32(at + 1, true));
      if (kind === "S") recording.scene = parseJson(await inflate(contents));
      if (kind === "F") packed.push(contents);
    }
    for (let first = 0; first < packed.length; first += BATCH) {
      const batch = await Promise.all(packed.slice(first, first + BATCH).map(unpack));
      batch.forEach((frames, k) => recording.index(packed[first + k], frames));
      progress(first / packed.length);
    }
    if (!recording.scene || !recording.blockCount) throw new RangeError("There is no scene, or no frame");
    return recording;
  }

  get end(): number {
    return this.blocks.at(-1)!.outcome.time;
  }

  get blockCount(): number {
    return this.blocks.length;
  }

  frames(block: number): Promise<Frame[]> {
    return unpack(this.blocks[block].packed);
  }

  /** A whole frame for a time, the rest of its block's frames, and the number of the next block. */
  async cutAt(time: number): Promise<{ whole: Frame; rest: Frame[]; next: number }> {
    const found = this.blocks.findIndex(({ outcome }) => outcome.time > time);
    const block = found < 0 ? this.blocks.length - 1 : found, frames = await this.frames(block);
    const before = [
      ...this.blocks.slice(0, block).map(({ outcome }) => outcome),
      ...frames.filter((f) => f.time <= time),
    ];
    return { whole: merged(before), rest: frames.filter((frame) => frame.time > time), next: block + 1 };
  }

  private index(packed: Bytes, frames: Frame[]): void {
    if (!frames.length) return;
    if (!this.blocks.length) this.start = frames[0].time;
    this.blocks.push({ packed, outcome: merged(frames) });
    for (const frame of frames) {
      if (!frame.status) throw new TypeError("A frame has no status");
      for (const { kind } of frame.events ?? []) {
        if (!this.moments.has(kind)) this.moments.set(kind, []);
        this.moments.get(kind)!.push(frame.time);
      }
    }
  }
}
