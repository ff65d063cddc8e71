/** The instructor's view of everyone, live, and of one cab at a time. */

import { addressOf } from "../core/address.ts";
import { button, el, setText } from "../core/dom.ts";
import { input, offer, select, Slot } from "../core/widgets.ts";
import { TraineeCard } from "./trainee_card.ts";
import type { Ask, InstructorBoard, InstructorRecords, Invitation } from "./types.ts";
import { fittedCab, form, frameOf, submit } from "./widgets.ts";

const MAX_TEXT = 300; // characters
const ONLY_HERE =
  "Only this computer can reach this address. For a class on the network, start it with --host 0.0.0.0.";

export class ClassView {
  readonly element: HTMLElement;
  private readonly whom = select("To");
  private readonly text = input("text", { ariaLabel: "A line of text", placeholder: "A line of text", required: true });
  private readonly exercise = select("Exercise");
  private readonly list = el("div.trainees");
  private readonly nobody = el("p.state", "Nobody has joined yet. Show your trainees the address, or its QR code.");
  private readonly invitation = el("div.card#invitation");
  private readonly cab = new Slot(el("div#watched"));
  private readonly back = button("Back to everyone", () => this.watch(null));
  private readonly cards = new Map<string, TraineeCard>();
  private watched: string | null = null;
  private shown?: [InstructorBoard, InstructorRecords];

  constructor(private readonly ask: Ask) {
    this.text.maxLength = MAX_TEXT;
    const tell = async () => {
      if (await ask({ type: "tell", trainee: this.whom.value || null, text: this.text.value })) this.text.value = "";
    };
    const assign = (now: boolean) =>
      ask({ type: "assign", trainee: this.whom.value || null, exercise: this.exercise.value || null, now });
    const now = button("Start now", () => assign(true), "Assign it, save what they are doing, and put them in its cab");
    now.disabled = true;
    this.exercise.onchange = () => now.disabled = !this.exercise.value;
    const tools = el(
      "div.actions#orders",
      this.back,
      this.whom,
      form(tell, this.text, submit("Send")),
      this.exercise,
      button("Assign", () => assign(false), "It comes first on their page, until they have passed it"),
      now,
    );
    this.element = el(
      "div#class",
      tools,
      this.cab.element,
      el("div#everyone", this.nobody, this.list),
      this.invitation,
    );
  }

  invite({ address, qr, local }: Invitation): void {
    const code = Object.assign(el("img"), { src: qr, alt: "The address for joining, as a QR code" });
    const enlarge = button("Show it large", () => {
      setText(enlarge, this.invitation.classList.toggle("large") ? "Close" : "Show it large");
    });
    const words = [
      el("h2", "Trainees join at"),
      el("p#address", ...address.split(/(?<=\/\/)|(?=\?)/).flatMap((part) => [part, el("wbr")])),
      ...local ? [el("p.state", ONLY_HERE)] : [],
    ];
    this.invitation.replaceChildren(...words, code, el("div.actions", enlarge));
  }

  update(board: InstructorBoard, records: InstructorRecords): void {
    this.shown = [board, records];
    const { course, standings } = records, names = board.trainees.map(({ name }) => name);
    offer(this.whom, [["", "To everyone"], ...names.map((name): [string, string] => [name, `To ${name}`])]);
    offer(this.exercise, [["", "No exercise"], ...course.map(({ name, title }): [string, string] => [name, title])]);
    if (!names.includes(this.watched!)) this.watched = null;
    this.listCards(names);
    for (const each of board.trainees) {
      const card = this.cards.get(each.name)!;
      card.isWatched = each.name === this.watched;
      card.update(each, board.paused, course, standings.find(({ name }) => name === each.name));
      card.element.hidden = this.watched !== null && each.name !== this.watched;
    }
    this.nobody.hidden = names.length > 0;
    this.showCab(board);
  }

  /** With null, nobody. */
  watch(name: string | null): void {
    if (name !== this.watched) this.whom.value = name ?? "";
    this.watched = name;
    if (this.shown) this.update(...this.shown);
  }

  private listCards(names: string[]): void {
    for (const [name, card] of this.cards) {
      if (!names.includes(name) && this.cards.delete(name)) card.element.remove();
    }
    for (const name of names.filter((name) => !this.cards.has(name))) {
      const address = () => (this.whom.value = name, this.text.focus());
      this.cards.set(name, new TraineeCard(name, this.ask, () => this.watch(name), address));
      const sorted = [...this.cards].sort(([a], [b]) => a.localeCompare(b));
      this.list.replaceChildren(...sorted.map(([, card]) => card.element));
    }
  }

  private showCab({ trainees }: InstructorBoard): void {
    const place = trainees.find(({ name }) => name === this.watched)?.place, isWatching = this.watched !== null;
    const query = place?.phase === "running" ? { site: place.site, seat: place.seat } : null;
    this.element.classList.toggle("watching", isWatching);
    this.back.hidden = this.cab.element.hidden = !isWatching;
    this.invitation.hidden = isWatching;
    const idle = `${this.watched} is not in a cab. It will show here when they are.`;
    this.cab.show([this.watched, query], () => [
      query ? fittedCab(frameOf(addressOf("cab", query), "The watched cab")) : el("p.state", idle),
    ]);
  }
}
