/** What a class's server says. */

import type { Debrief } from "../core/debrief.ts";
import type { Status } from "../forestry/types.ts";
import type { PlacedTree } from "./stand_map.ts";

export interface Listing {
  name: string;
  title: string;
  goal: string;
  marks: [label: string, limit: string][];
  forwarder: boolean;
  fells: boolean;
  own: boolean;
  /** How the automatic operator did, once it has tried. */
  automatic: { passed: boolean; reasons: string[]; time_s: number | null } | null;
}

export interface Attempt {
  key: string;
  /** Empty on a shared site, where it has a `seat`. */
  exercise: string;
  seat: number | null;
  number: number;
  started: string;
  debrief: Debrief;
}

export interface Place {
  site: string;
  seat: number;
  phase: "waiting" | "starting" | "running" | "saving";
  title: string;
  /** A shared site has a `machine` in its place. */
  exercise: string | null;
  machine: string | null;
  /** They have finished, and the others go on. */
  finished: boolean;
  /** Sites that wait before this one, and the seats of the class. */
  ahead: number;
  seats: number;
  compiling: boolean;
}

interface Whereabouts {
  name: string;
  assigned: string | null;
  message: string | null;
  place: Place | null;
}

export interface TraineeBoard extends Whereabouts {
  notice: string | null;
  /** The key of the attempt that has just ended. */
  latest: string | null;
}

export interface TraineeRecords {
  course: Listing[];
  attempts: Attempt[];
}

/** A mark is `open` if it is missed until the work is done. */
export type MarkedStatus = Status & { marks: [label: string, limit: string, open: boolean][] };

export interface Overview extends Whereabouts {
  present: boolean;
  held: boolean;
  /** Its status has only the clock, the marks, the production and what warnings are made from. */
  live: { time: number; paused: boolean; status: MarkedStatus } | null;
}

export interface InstructorBoard {
  trainees: Overview[];
  claims: { name: string; number: number }[];
  paused: boolean;
  seats: number;
  taken: number;
}

export interface Standing {
  name: string;
  passed: number;
  last: { title: string; verdict: string; accident: string | null } | null;
}

/** By score. */
export type PassMarks = Record<string, Record<string, number>>;

export interface Draft {
  title: string;
  goal: string;
  trees: PlacedTree[];
  marks: PassMarks;
  felling_direction_deg?: number | null;
  /** rad. */
  downhill: number;
}

export interface InstructorRecords {
  course: Listing[];
  /** The exercises that the map can show, by name. */
  drafts: Record<string, Draft>;
  standings: Standing[];
  runs: number;
}

export interface Invitation {
  address: string;
  /** A picture's address. */
  qr: string;
  local: boolean;
}

export interface Reply {
  done: boolean;
  text: string | null;
}

/** Sends a command, shows the reply, and gives whether it was done. */
export type Ask = (command: { type: string; [field: string]: unknown }) => Promise<boolean>;
