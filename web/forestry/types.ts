/** What the server says about a harvest. Units are SI. */

import type { Actor } from "../core/stage.ts";
import type { Part, SceneDescription, Triple } from "../core/wire.ts";

export const SPECIES = ["pine", "spruce", "birch"] as const;
export type Species = typeof SPECIES[number];
export type Role = "rear" | "front" | "pillar" | "boom" | "hanger" | "head";

export interface MachineScene {
  /** Recordings of version 1 have none. */
  name?: string;
  roles: Record<Role, string>;
  built_in: boolean;
  reach: number;
  /** In the head's frame: x of the face that a stem lies against, and z of the saw. */
  saw?: [number, number];
  /** Only a forwarder has one. Its `head` is the grapple. */
  bunk?: Bunk;
}

/** As in a machine file, in the frame of its `link`. */
export interface Bunk {
  link: string;
  headboard: number;
  floor: number;
  length: number;
  width: number;
  height: number;
  payload: number;
}

/** A straight lane. Each lot runs along it, and from `face` to one side: the left for 1. */
export interface Landing {
  place: [number, number];
  heading: number;
  ends: [number, number];
  face: number;
  lots: [product: number, start: number, end: number, side: number][];
}

export type Line = [x: number, y: number][];

/** The middles of the roads, and the outlines of the areas. */
export interface Plan {
  roads: Line[];
  road_width: number;
  boundary: Line[];
  avoid: Line[];
}

/** It describes the first machine itself. Things of the `others` have the key `machine`, which counts from 1. */
export interface HarvestScene extends SceneDescription, MachineScene {
  ground: Part;
  soil?: Soil | null;
  tapers: Record<Species, number[]>;
  others?: MachineScene[];
  goal: number | null;
  unattended: boolean;
  /** Their labels. The last stands for logs that do not sell. */
  products?: string[];
  landing?: Landing | null;
  plan?: Plan | null;
  marks?: SignsScene;
  exercise?: ExerciseScene;
}

/** `trees` are the things that a thinning takes, and `direction` is the one to fell in. */
export interface SignsScene {
  trees: number[];
  gates: [number, number][];
  gate_radius: number;
  targets: Triple[];
  target_radius: number;
  direction: number | null;
}

export interface ExerciseScene {
  title: string;
  goal: string;
  marks: [label: string, mark: string][];
  /** It has trees to cut. */
  fells?: boolean;
}

export type PlannedLog = [cm: number, product: string, value: number, number?: number];

export type CutLog = [cm: number, topMm: number, volume: number, product: number];

/** The stem between two heights. `base` is its diameter at the ground. */
export interface Wood {
  kind: "tree" | "section" | "log" | "stump";
  species: Species;
  dbh: number;
  base: number;
  height: number;
  from: number;
  to: number;
  /** A log's, among the scene's. */
  product?: number;
}

/** Its crown starts at `crown` and has the radius `spread`. Below `bare` it has lost its branches. */
export interface Tree extends Wood {
  kind: "tree" | "section";
  crown: number;
  spread: number;
  bare: number;
  /** A tree that bends ends at its lowest hinge. Each section above names that tree's thing, and says if it stands. */
  of?: number;
  rooted?: boolean;
}

export interface Branch {
  kind: "branch";
  species: Species;
  span: Triple;
}

export function lookOf(actor: Actor): Wood | Branch | undefined {
  return actor.thing.look as Wood | Branch | undefined;
}

export interface HeadStatus {
  opening: number;
  tilt: number;
  sawing: boolean;
  through: number;
  feed_speed: number;
  gathering?: boolean;
  /** How many it carries. */
  stems?: number;
  /** The share of its speed that the chain has lost. */
  blunt?: number;
  stem?: { species: Species; diameter: number; fed: number; butt: number; height: number; mass: number };
}

const NO_HEAD: HeadStatus = { opening: 0, tilt: 0, sawing: false, through: 0, feed_speed: 0 };

/** A forwarder's never saws or feeds. */
export function headOf({ head }: Status): HeadStatus {
  return head ?? NO_HEAD;
}

export type Batch = [product: number, logs: number, volume: number, mass: number];

export interface Timber {
  logs: number;
  volume: number;
}

/** `gap` is between the tongs' points, and `weight` is on the crane's scale. `left` is in the forest. */
export interface HaulStatus {
  grapple: { gap: number; weight: number };
  held: Batch[];
  bunk: Batch[];
  landed: Timber;
  left: Timber;
  /** While a person drives. */
  faces_bunk?: boolean;
  /** Where the hints lead, and how the logs lie there or should. `gently` is set for the last of the way. */
  aim?: [x: number, y: number, z: number, heading: number];
  gently?: boolean;
  /** The next points of the way to drive. */
  way?: [number, number][];
  /** What is there, and of which product. */
  place?: string;
  product?: number;
}

/** `revs` are in rad/s. `load` and `flow` are shares of the engine's torque and of a pump's flow. */
export interface EngineStatus {
  revs: number;
  load: number;
  pressure: number;
  flow: number;
  l_per_h: number;
  fuel_l: number;
}

export interface Status extends Partial<HaulStatus> {
  levers: Record<string, number | undefined>;
  tip_mode: boolean;
  speed: number;
  roll: number;
  pitch: number;
  margin: number;
  load: number;
  reach: number;
  head?: HeadStatus;
  /** A machine without hydraulics has none. */
  engine?: EngineStatus;
  production: Timber & { trees?: number; loads?: number; last?: CutLog[] };
  /** Seconds of work, and its pace, as in the report. The first recordings have neither. */
  clock?: number;
  m3_per_hour?: number;
  ended: string | null;
  operator?: string;
  length?: number;
  /** How far away the nearest person is, while one is in the danger zone. */
  person?: number;
  plan?: PlannedLog[];
  exercise?: {
    scores: [text: string, met: boolean | null][];
    passed: boolean | null;
    /** The automatic operator has driven. */
    aided?: boolean;
    gates: number;
    targets: number;
  };
  advice?: string;
  target?: number | null;
  /** The same for each further machine, in the first one's status. */
  others?: Status[];
}

/** How wet the ground looks: a byte for each node, row by row from the origin. */
export interface Soil {
  origin: [number, number];
  cell: number;
  columns: number;
  wetness: string;
}
