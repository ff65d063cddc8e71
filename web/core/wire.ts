/** Frames, as a live link and a recording carry them. docs/recordings.md describes the format. */

export type Triple = [number, number, number];

export interface Part {
  shape: string;
  position?: Triple;
  rotation?: [Triple, Triple, Triple];
  colour?: [number, number, number, number] | null;
  sizes?: { radius: number; length: number; top_radius: number; size: Triple; profile: [number, number][] };
  vertices?: string;
  triangles?: string;
  colours?: string | null;
  heights?: string;
  columns?: number;
  cell?: number;
}

export interface Thing {
  id: number;
  name?: string;
  parts?: Part[];
  solids?: Part[];
  static?: boolean;
  look?: unknown;
  obstacle?: unknown;
  /** A tile of ruts: depths as bytes of `step` m, row by row from its position. */
  ruts?: { cell: number; step: number; depths: string };
  /** Which machine it is a link of, unless that is the first. */
  machine?: number;
}

export interface RunEvent {
  kind: string;
  [detail: string]: unknown;
}

export interface Frame {
  time: number;
  status: unknown;
  poses: Uint8Array;
  whole?: boolean;
  things?: Thing[];
  gone?: number[];
  events?: RunEvent[];
}

export interface SceneDescription {
  kind: string;
  title: string;
}

/** A pose is its thing's number, and then from these bytes on its position as floats and its quaternion as shorts. */
export const POSITION_AT = 4, ROTATION_AT = 16, POSE_BYTES = 24;
const LENGTH_BYTES = 4;

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** The piece that starts with its length, and what follows it. */
export function splitPiece(bytes: Uint8Array): [Uint8Array, Uint8Array] {
  const end = LENGTH_BYTES + viewOf(bytes).getUint32(0, true);
  return [bytes.subarray(LENGTH_BYTES, end), bytes.subarray(end)];
}

export function parseJson<T>(bytes: Uint8Array): T {
  return JSON.parse(new TextDecoder().decode(bytes));
}

export function decodeFrame(message: ArrayBuffer): Frame {
  const [head, poses] = splitPiece(new Uint8Array(message));
  return { ...parseJson<Frame>(head), poses };
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; i++) bytes[i] = letters.charCodeAt(i);
  return bytes;
}
