/** The instructor makes a harvester's exercise: trees on a map, a goal and the marks to meet. */

import { button, capitalised, el, setText } from "../core/dom.ts";
import { DEGREE, rounded } from "../core/units.ts";
import { confirmButton, input, select } from "../core/widgets.ts";
import { SPECIES, type Species } from "../forestry/types.ts";
import { MarkFields } from "./mark_fields.ts";
import { EAST, HALF_ROAD, type PlacedTree, REACH, SIDE, StandMap, type Tool, WEST } from "./stand_map.ts";
import type { Ask, Draft } from "./types.ts";
import { form, labelled, MAX_NAME, numberInput, submit } from "./widgets.ts";

const TOOLS: Record<Tool, [label: string, tip: string]> = {
  place: ["Place", "Click to place a tree, and drag one to move it."],
  mark: ["Mark", "Click a tree to mark it for felling, or to spare it. A marked tree has an orange ring."],
  remove: ["Remove", "Click a tree to take it away."],
};
const MARKS = {
  time_s: null,
  damaged_trees: 0,
  stump_height_m: 0.6,
  value_percent: 70,
  ground_cuts: null,
  felling_error_deg: null,
};
const GOAL = "Fell and process the marked trees, and leave the others unharmed.";
const MAX_GOAL = 1000; // characters
const DBH = { least: 8, usual: 24, most: 60, scatter: 5 }; // cm
const STEEPEST = 20, HALF_TURN = 180; // degrees
const SCATTERED = 15, TRIES = 200;
const FIRST_WORK = 5; // m along the road, before which the machine would have to reverse

function between(least: number, most: number): number {
  return rounded(least + Math.random() * (most - least), 1);
}

export class ExerciseMaker {
  readonly element: HTMLElement;
  private readonly title = input("text", { required: true, maxLength: MAX_NAME });
  private readonly goal = Object.assign(el<HTMLTextAreaElement>("textarea"), { value: GOAL, maxLength: MAX_GOAL });
  private readonly species = select("Species", SPECIES.map((name) => [name, capitalised(name)]));
  private readonly dbh = numberInput(DBH.usual, DBH.least, DBH.most);
  private readonly direction = numberInput(null, -HALF_TURN, HALF_TURN);
  private readonly slope = numberInput(0, -STEEPEST, STEEPEST);
  private readonly marks = new MarkFields(MARKS);
  private readonly keep = Object.assign(submit("Save the changes"), { hidden: true });
  private readonly add = submit("Add to the course");
  /** The name of the exercise that has been reopened. */
  private edited: string | null = null;
  private readonly map = new StandMap(() => this.freshTree(), (refusal) => this.update(refusal));
  private readonly tip = el("p.state");
  private readonly problem = el("p.missed#problem");
  private readonly tools = Object.entries(TOOLS).map(([tool, [label]]) =>
    button(label, () => (this.map.tool = tool as Tool, this.update()))
  );

  constructor(private readonly ask: Ask, private readonly onMade: () => void) {
    this.goal.required = true;
    this.direction.oninput = () => this.update();
    this.direction.title = "From the road's direction, anticlockwise. Leave it empty for none";
    this.direction.step = this.slope.step = "any";
    this.keep.title = "Earlier attempts keep their verdicts";
    const tools = el(
      "div.tools.wrapping",
      el("div.tools.joined", ...this.tools),
      this.species,
      Object.assign(this.dbh, { ariaLabel: "Diameter, cm", title: "Diameter at breast height" }),
      "cm",
      button("Scatter trees", () => this.scatter(), `Add ${SCATTERED} unmarked trees beside the road`),
      confirmButton("Clear", () => (this.map.trees = [], this.update())),
    );
    const ground = [labelled("Felling direction, °", this.direction), labelled("Downhill, °", this.slope)];
    const fields = form(
      ({ submitter }) => this.save(submitter === this.keep ? this.edited : null),
      labelled("Title", this.title),
      labelled("Goal", this.goal),
      el("div.halves", ...ground, ...this.marks.elements),
      el("div.actions", this.keep, this.add),
    );
    this.problem.role = "status";
    this.element = el("div#maker", el("div.sheet", tools, this.map.element, this.tip, this.problem), fields);
    this.update();
  }

  reopen(name: string, { title, goal, trees, marks, felling_direction_deg, downhill }: Draft): void {
    [this.title.value, this.goal.value, this.map.trees] = [title, goal, structuredClone(trees)];
    [this.direction.value, this.slope.value] = [`${felling_direction_deg ?? ""}`, `${rounded(downhill / DEGREE, 1)}`];
    this.marks.marks = marks;
    this.setEdited(name);
    this.update();
  }

  private setEdited(name: string | null): void {
    [this.edited, this.keep.hidden] = [name, name === null];
    setText(this.add, name === null ? "Add to the course" : "Add as a copy");
    this.add.classList.toggle("on", name === null);
  }

  private freshTree(scatter = 0): Omit<PlacedTree, "at"> {
    const wanted = Math.round((this.dbh.valueAsNumber || DBH.usual) + between(-scatter, scatter));
    const dbh_cm = Math.min(Math.max(wanted, DBH.least), DBH.most);
    return { dbh_cm, species: this.species.value as Species, cut: !scatter };
  }

  private scatter(): void {
    for (let tries = 0, left = SCATTERED; tries < TRIES && left; tries++) {
      const at: [number, number] = [between(WEST + 1, EAST - 1), between(1 - SIDE, SIDE - 1)];
      if (Math.abs(at[1]) < HALF_ROAD + 1 || this.map.refusal(at)) continue;
      this.map.trees.push({ at, ...this.freshTree(DBH.scatter) });
      left--;
    }
    this.update();
  }

  /** What would make it impossible, or nearly. */
  private doubt(): string {
    const { trees } = this.map, marked = trees.filter(({ cut }) => cut);
    if (trees.some(({ at: [x, y], cut }) => !cut && x > 0 && Math.abs(y) < HALF_ROAD)) {
      return "A tree that is to be spared stands on the road.";
    }
    const isFar = marked.some(({ at: [x, y] }) => Math.abs(y) > REACH || x < FIRST_WORK);
    return isFar ? "A marked tree cannot be reached from the road ahead." : "";
  }

  private update(refusal = ""): void {
    const { trees, tool } = this.map, marked = trees.filter(({ cut }) => cut).length;
    this.map.draw(this.direction.value ? this.direction.valueAsNumber : null);
    Object.keys(TOOLS).forEach((name, k) => this.tools[k].classList.toggle("on", name === tool));
    setText(this.tip, `Trees: ${trees.length}, marked: ${marked}. ${TOOLS[tool][1]}`);
    setText(this.problem, refusal || this.doubt());
  }

  private async save(replaces: string | null): Promise<void> {
    const { trees } = this.map;
    if (!trees.some(({ cut }) => cut)) return this.update("Place at least one tree that is marked for felling.");
    const draft: Draft = {
      title: this.title.value,
      goal: this.goal.value,
      trees,
      marks: this.marks.marks,
      felling_direction_deg: this.direction.value ? this.direction.valueAsNumber : null,
      downhill: rounded(DEGREE * (this.slope.valueAsNumber || 0), 3),
    };
    if (!await this.ask({ type: "make", draft, replaces })) return;
    this.setEdited(null);
    this.onMade();
  }
}
