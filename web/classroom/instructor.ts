/** The instructor's page: the class, the course, a shared site, a new exercise and the results. */

import { addressOf, asked } from "../core/address.ts";
import { button, clock, el, setText } from "../core/dom.ts";
import { confirmButton, primary, Slot } from "../core/widgets.ts";
import { BoardLink } from "./board_link.ts";
import { ClassView } from "./class_view.ts";
import { ExerciseMaker } from "./exercise_maker.ts";
import { Sharing } from "./sharing.ts";
import type { InstructorBoard, InstructorRecords, Invitation, Listing } from "./types.ts";
import { courseSections, exerciseCard, frameOf } from "./widgets.ts";

const OUT_OF_DATE = "This address is out of date: the class has been started again. Open the one that it printed.";

export class InstructorPage {
  private readonly link: BoardLink;
  private readonly everyone: ClassView;
  private readonly sharing: Sharing;
  private readonly maker: ExerciseMaker;
  private readonly course = new Slot(el("div"));
  private readonly results = new Slot(el("div#results"));
  private readonly claims = new Slot(el("div#claims"));
  private readonly seats = el("span.badge#seats");
  private readonly pause = button("Pause all", () => this.togglePause());
  private readonly tabs: Map<string, { view: HTMLElement; tab: HTMLButtonElement }>;
  private board?: InstructorBoard;
  private records?: InstructorRecords;
  private chosen = "Class";

  constructor() {
    document.body.replaceChildren();
    const { ask } = this.link = new BoardLink(asked("token"), {
      unknown: () => document.body.replaceChildren(el("div.curtain", OUT_OF_DATE)),
      invitation: (invitation: Invitation) => this.everyone.invite(invitation),
      records: (records: InstructorRecords) => (this.records = records, this.update()),
      board: (board: InstructorBoard) => (this.board = board, this.update()),
    });
    this.everyone = new ClassView(ask);
    this.sharing = new Sharing(ask, () => this.choose("Class"));
    this.maker = new ExerciseMaker(ask, () => this.choose("Course"));
    const views = {
      "Class": this.everyone.element,
      "Shared site": this.sharing.element,
      "Course": this.course.element,
      "New exercise": this.maker.element,
      "Results": this.results.element,
    };
    this.tabs = new Map(
      Object.entries(views).map(([name, view]) => [name, { view, tab: button(name, () => this.choose(name)) }]),
    );
    const tabs = el("nav.tools.joined", ...[...this.tabs.values()].map(({ tab }) => tab));
    const bar = el("header", el("div.heading", el("b", "Worksite"), tabs), el("div.tools", this.seats, this.pause));
    document.body.prepend(bar, this.claims.element, el("main", ...Object.values(views)));
    document.title = "Instructor · Worksite";
    this.choose("Class");
  }

  private togglePause(): void {
    this.link.ask({ type: "pause", trainee: null, paused: !this.board?.paused });
  }

  private choose(chosen: string): void {
    this.chosen = chosen;
    for (const [name, { view, tab }] of this.tabs) view.hidden = !tab.classList.toggle("on", name === chosen);
    this.everyone.watch(null);
    this.update();
  }

  private update(): void {
    const { board, records } = this;
    if (!board || !records) return;
    setText(this.seats, `Seats taken: ${board.taken} of ${board.seats}`);
    setText(this.pause, board.paused ? "Resume all" : "Pause all");
    this.pause.classList.toggle("on", board.paused);
    this.everyone.update(board, records);
    this.sharing.update(board, records.course);
    this.course.show(
      [records.course, records.drafts],
      () => courseSections(records.course, (listing) => this.card(listing)),
    );
    this.claims.show(board.claims, () => board.claims.map(({ name, number }) => this.claim(name, number)));
    const isRead = this.chosen === "Results";
    this.results.show([isRead, records.runs], () => isRead ? [frameOf(addressOf("results"), "Results")] : []);
  }

  private claim(name: string, number: number): HTMLElement {
    const settle = (allowed: boolean) => this.link.ask({ type: "settle", number, allowed });
    const words = el("span", "Another browser asks to be ", el("b", name), `. Its page shows number ${number}.`);
    return el("div", words, primary("Let them in", () => settle(true)), button("Refuse", () => settle(false)));
  }

  private card(listing: Listing): HTMLElement {
    const { name, own, automatic } = listing, { ask } = this.link, draft = this.records!.drafts[name];
    const edit = () => (this.maker.reopen(name, draft), this.choose("New exercise"));
    const assign = () => ask({ type: "assign", trainee: null, exercise: name });
    const actions = [
      button("Assign to everyone", async () => await assign() && this.choose("Class")),
      ...automatic ? [button("Demonstration", () => open(addressOf("replay", { automatic: name })))] : [],
      ...own && draft ? [button("Edit", edit, "Open it on the map")] : [],
      ...own
        ? [confirmButton("Withdraw", () => ask({ type: "withdraw", exercise: name }), "Its results are kept")]
        : [],
    ];
    const state = !automatic
      ? el("p.state", "The automatic operator has not done it yet.")
      : automatic.passed
      ? el("p.state.met", `The automatic operator passes, in ${clock(automatic.time_s ?? 0)}.`)
      : el("p.state.missed", `The automatic operator does not pass. ${automatic.reasons.join(" ")}`);
    return exerciseCard(listing, state, ...actions);
  }
}
