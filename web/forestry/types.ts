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
}

/** It describes the first machine itself. Things of the `others` have the key `machine`, which counts from 1. */
export interface HarvestScene extends SceneDescription, MachineScene {
  ground: Part;
  tapers: Record<Species, number[]>;
  others?: MachineScene[];
  goal: number | null;
  unattended: boolean;
  marks?: Marks;
  exercise?: ExerciseScene;
}

/** `trees` are the things that a thinning takes, and `direction` is the one to fell in. */
export interface Marks {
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

export type PlannedLog = [cm: number, product: string, value: number];

/** The stem between two heights. `base` is its diameter at the ground. */
export interface Wood {
  kind: "tree" | "section" | "log" | "stump";
  species: Species;
  dbh: number;
  base: number;
  height: number;
  from: number;
  to: number;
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

/** `revs` are in rad/s. `load` and `flow` are shares of the engine's torque and of a pump's flow. */
export interface EngineStatus {
  revs: number;
  load: number;
  pressure: number;
  flow: number;
  l_per_h: number;
  fuel_l: number;
}

export interface Status {
  levers: Record<string, number | undefined>;
  tip_mode: boolean;
  speed: number;
  roll: number;
  pitch: number;
  margin: number;
  load: number;
  reach: number;
  head: HeadStatus;
  /** A machine without hydraulics has none. */
  engine?: EngineStatus;
  production: { trees: number; logs: number; volume: number };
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
