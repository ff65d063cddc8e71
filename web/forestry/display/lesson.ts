/** An exercise's goal, and how each of its marks stands. */

import { el, setText } from "../../core/dom.ts";
import type { ExerciseScene, Status } from "../types.ts";

const AIDED = "Passed. The automatic operator drove, so this does not count as your own pass.";

export class Lesson {
  private readonly values: HTMLElement[];
  private readonly verdict = el("p#verdict");

  constructor(parent: HTMLElement, { title, goal, marks }: ExerciseScene) {
    this.values = marks.map(() => el("b"));
    const rows = marks.map(([label, mark], k) =>
      el("div.mark", el("span", label, el("small", `To pass: ${mark}`)), this.values[k])
    );
    this.verdict.role = "status";
    parent.append(el("div.panel#lesson", el("h2", title), el("p", goal), ...rows, this.verdict));
  }

  update({ exercise }: Status, driving: boolean): void {
    if (!exercise) return;
    const { scores, passed, aided } = exercise;
    scores.forEach(([text, met], k) => {
      setText(this.values[k], text);
      this.values[k].className = met === null ? "" : met ? "good" : passed === null ? "open" : "bad";
    });
    const next = driving ? " Press Finish for the report." : "";
    setText(this.verdict, passed === null ? "" : (!passed ? "Not passed." : aided ? AIDED : "Passed.") + next);
    this.verdict.className = passed ? "good" : "bad";
  }
}
