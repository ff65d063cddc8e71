/** The form that puts several trainees on one site. */

import { button, el } from "../core/dom.ts";
import { offer, type Options, select } from "../core/widgets.ts";
import { MarkFields } from "./mark_fields.ts";
import type { Ask, InstructorBoard, Listing } from "./types.ts";
import { form, labelled, numberInput, submit } from "./widgets.ts";

const MAX_MACHINES = 8, MAX_TREES = 500, MAX_FELLED = 20, MAX_SEED = 1_000_000;
const USUAL_TREES = 40, USUAL_FELLED = 3;
const ABOUT = "Each trainee is scored separately, and one recording holds them all. The site ends when all have " +
  "finished, when the work is done, or when you end it. Whatever they are doing now is saved first.";

export class Sharing {
  readonly element: HTMLElement;
  private readonly stand = select("Stand");
  private readonly trees = numberInput(USUAL_TREES, 1, MAX_TREES);
  private readonly seed = numberInput(0, 0, MAX_SEED);
  private readonly felled = numberInput(USUAL_FELLED, 0, MAX_FELLED);
  private readonly generated = el("div.actions", labelled("Trees", this.trees), labelled("Seed", this.seed));
  private readonly marks = {
    harvester: new MarkFields({ volume_m3: 1, m3_per_hour: null, damaged_trees: 2, stump_height_m: 0.6 }),
    forwarder: new MarkFields({ volume_m3: 0.2, damaged_trees: 2, dropped_logs: 2, missorted_logs: 0 }),
  };
  private readonly list = el("div.seats");
  private readonly adding = ["Harvester", "Forwarder"].map((kind) =>
    Object.assign(button(`Add a ${kind.toLowerCase()}`, () => this.addSeat(kind)), { type: "button" })
  );
  private seats: { kind: string; driver: HTMLSelectElement; row: HTMLElement }[] = [];
  private drivers: Options = [];

  constructor(ask: Ask, onStarted: () => void) {
    this.trees.required = this.seed.required = this.felled.required = true;
    this.stand.onchange = () => this.showGenerated();
    const start = async () => {
      const [harvesters, forwarders] = ["Harvester", "Forwarder"].map((wanted) =>
        this.seats.filter(({ kind }) => kind === wanted).map(({ driver }) => driver.value || null)
      );
      const [trees, seed, felled] = [this.trees, this.seed, this.felled].map((each) => each.valueAsNumber);
      const stand = this.stand.value ? { stand: this.stand.value } : { trees, seed };
      const marks = { harvester_marks: this.marks.harvester.marks, forwarder_marks: this.marks.forwarder.marks };
      if (await ask({ type: "share", harvesters, forwarders, felled, ...stand, ...marks })) onStarted();
    };
    const fields = form(
      start,
      this.list,
      el("div.actions", ...this.adding),
      el("div.actions", labelled("Stand", this.stand), this.generated),
      labelled("Trees felled beforehand, so that a forwarder has logs", this.felled),
      ...Object.entries(this.marks).map(([kind, { elements }]) =>
        el("fieldset.quarters", el("legend", `To pass in a ${kind}. An empty field is no mark`), ...elements)
      ),
      el("div.actions", submit("Start the site")),
    );
    this.element = el("div.card.dialogue.broad", el("h2", "A shared site"), el("p.state", ABOUT), fields);
    this.addSeat("Harvester");
    this.addSeat("Forwarder");
  }

  update({ trainees }: InstructorBoard, course: Listing[]): void {
    const names: Options = trainees.map(({ name, present }) => [name, present ? name : `${name} (away)`]);
    this.drivers = [["", "Automatic operator"], ...names];
    for (const { driver } of this.seats) offer(driver, this.drivers);
    const stands: Options = course.filter(({ fells }) => fells).map(({ name, title }) => [name, `That of “${title}”`]);
    offer(this.stand, [["", "A generated one"], ...stands]);
    this.showGenerated();
  }

  /** A hidden field is disabled too, or a wrong value in it would stop the form without a word. */
  private showGenerated(): void {
    this.generated.hidden = this.trees.disabled = this.seed.disabled = !!this.stand.value;
  }

  /** The first harvester stays. */
  private addSeat(kind: string): void {
    const driver = select(kind, this.drivers),
      remove = button("Remove", () => {
        this.seats = this.seats.filter((seat) => seat.row !== row);
        this.listSeats();
      });
    Object.assign(remove, { type: "button", hidden: !this.seats.length });
    const row = el("div.actions", el("b", kind), driver, remove);
    this.seats.push({ kind, driver, row });
    this.listSeats();
  }

  private listSeats(): void {
    this.list.replaceChildren(...this.seats.map(({ row }) => row));
    for (const made of this.adding) made.disabled = this.seats.length >= MAX_MACHINES;
  }
}
