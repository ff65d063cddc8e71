/** A form's fields for pass marks. One that is left empty is not marked. */

import type { PassMarks } from "./types.ts";
import { labelled, numberInput } from "./widgets.ts";

const LARGEST = 100_000;
const KINDS = {
  time_s: ["Time, s, at most", "at_most"],
  volume_m3: ["Volume, m³, at least", "at_least"],
  m3_per_hour: ["m³ an hour, at least", "at_least"],
  damaged_trees: ["Trees damaged, at most", "at_most"],
  stump_height_m: ["Stumps, m, at most", "at_most"],
  value_percent: ["Value, %, at least", "at_least"],
  ground_cuts: ["Ground cuts, at most", "at_most"],
  felling_error_deg: ["Felling error, °, at most", "at_most"],
  dropped_logs: ["Logs dropped, at most", "at_most"],
  missorted_logs: ["Logs missorted, at most", "at_most"],
};
type Score = keyof typeof KINDS;

export class MarkFields {
  readonly elements: HTMLElement[];
  private readonly fields: { score: string; bound: string; input: HTMLInputElement }[];
  /** As they were read, with those that have no field. */
  private given: PassMarks = {};

  constructor(usual: Partial<Record<Score, number | null>>) {
    const scores = Object.keys(usual) as Score[];
    this.fields = scores.map((score) => {
      const input = Object.assign(numberInput(usual[score] ?? null, 0, LARGEST), { step: "any" });
      return { score, bound: KINDS[score][1], input };
    });
    this.elements = scores.map((score, k) => labelled(KINDS[score][0], this.fields[k].input));
  }

  get marks(): PassMarks {
    const marks = structuredClone(this.given);
    for (const { score, bound, input } of this.fields) {
      delete marks[score]?.[bound];
      if (input.value) marks[score] = { ...marks[score], [bound]: input.valueAsNumber };
    }
    return Object.fromEntries(Object.entries(marks).filter(([, bounds]) => Object.keys(bounds).length));
  }

  set marks(marks: PassMarks) {
    this.given = marks;
    for (const { score, bound, input } of this.fields) input.value = `${marks[score]?.[bound] ?? ""}`;
  }
}
