/** A trainee's page. The server says where they are, so a reload finds them there again. */

import { addressOf } from "../core/address.ts";
import { debriefView } from "../core/debrief.ts";
import { button, el, setText } from "../core/dom.ts";
import { confirmButton, primary, Slot } from "../core/widgets.ts";
import { BoardLink } from "./board_link.ts";
import { courseView, nextExercise } from "./course_view.ts";
import { forgetKey, joiningView, keepKey, tabsKey } from "./joining.ts";
import { Replays } from "./replays.ts";
import type { Attempt, Place, TraineeBoard, TraineeRecords } from "./types.ts";
import { fittedCab, frameOf } from "./widgets.ts";

const UNKNOWN = "You have been taken off the class's list, or your name has gone to another browser. Join again.";
const REFUSED = "The instructor did not let you in under that name. Choose another.";
const COMPILING = "The simulator is being prepared. On a new installation that takes a few minutes, once.";

function dialogue(title: string, words: string, ...actions: HTMLElement[]): HTMLElement[] {
  const card = el("div.card.dialogue", el("h2", title), el("p", words), el("div.actions", ...actions));
  return [Object.assign(card, { role: "status" })];
}

export class TraineePage {
  private readonly who = el("span.name#who");
  private readonly leave = confirmButton(
    "Leave",
    () => this.signOut(""),
    "To come back, the instructor must let you in",
  );
  private readonly bar = el("header", el("div.heading", el("b", "Worksite"), this.who), this.leave);
  private readonly message = new Slot(el("div#message"));
  private readonly screen = new Slot(el("main"));
  private link?: BoardLink;
  private key = "";
  private board?: TraineeBoard;
  private records?: TraineeRecords;
  /** The key of an earlier attempt that they are looking at. */
  private reviewed: string | null = null;
  private isReplaying = false;
  /** They have finished on a shared site, and asked to go back to it. */
  private isReturning = false;

  constructor() {
    this.message.element.role = "alert";
    document.body.replaceChildren(this.bar, this.message.element, this.screen.element);
    const key = tabsKey();
    key ? this.signIn(key) : this.signOut("");
    addEventListener("click", () => this.focusCab());
    addEventListener("focus", () => this.focusCab());
  }

  private signIn(key: string): void {
    let remark = UNKNOWN;
    keepKey(this.key = key);
    this.link?.close();
    this.link = new BoardLink(key, {
      unknown: () => this.signOut(remark),
      claim: ({ number }: { number: number }) => {
        remark = REFUSED;
        const words = `If it is yours, ask the instructor to let in number ${number}.`;
        const other = button("Choose another name", () => this.signOut(""));
        this.screen.show(number, () => dialogue("That name is in use", words, other));
      },
      records: (records: TraineeRecords) => {
        this.records = records;
        this.update();
      },
      board: (board: TraineeBoard) => {
        [this.board, remark] = [board, UNKNOWN];
        this.update();
      },
    });
  }

  private signOut(remark: string): void {
    this.link?.close();
    forgetKey(this.key);
    this.link = this.board = this.records = undefined;
    [this.who.textContent, this.bar.hidden, this.leave.hidden] = ["", false, true];
    this.message.show(null, () => []);
    this.screen.show(["joining", this.key], () => [joiningView(remark, (key) => this.signIn(key))]);
  }

  private address(path: string, query: Record<string, string | number>): string {
    return addressOf(path, { token: this.key, ...query });
  }

  private dismiss(what: string): void {
    this.link!.ask({ type: "dismiss", what });
  }

  private readonly start = (exercise: string) => this.link!.ask({ type: "start", exercise });

  private review(key: string | null, isReplaying = false): void {
    [this.reviewed, this.isReplaying] = [key, isReplaying];
    this.update();
  }

  private focusCab(): void {
    setTimeout(() => document.querySelector<HTMLIFrameElement>(".fitted iframe")?.contentWindow?.focus());
  }

  private update(): void {
    const { board, records } = this;
    if (!board || !records) return;
    const { name, message, place, notice, assigned } = board;
    setText(this.who, name);
    [this.bar.hidden, this.leave.hidden] = [false, !!place];
    const words = () => [el("span", el("b", "Instructor: "), message!), button("OK", () => this.dismiss("message"))];
    this.message.show(message, () => message ? words() : []);
    if (place) return this.showPlace(place);
    const attempt = records.attempts.find(({ key }) => key === (this.reviewed ?? board.latest));
    if (attempt && this.isReplaying) {
      const isCompared = !!records.course.find(({ name }) => name === attempt.exercise)?.automatic;
      return this.screen.show(["replay", attempt.key, isCompared], () => [this.replays(attempt, isCompared)]);
    }
    if (attempt) return this.screen.show([attempt, records.course, assigned, notice], () => [this.debrief(attempt)]);
    if (notice) {
      const back = primary("Back to the course", () => this.dismiss("debrief"));
      return this.screen.show(notice, () => dialogue("No result", notice, back));
    }
    this.screen.show(
      [records, assigned],
      () => courseView(records, assigned, this.start, ({ key }) => this.review(key)),
    );
  }

  private showPlace({ site, seat, phase, title, exercise, machine, finished, ahead, seats, compiling }: Place): void {
    [this.reviewed, this.isReplaying] = [null, false];
    this.isReturning &&= finished;
    const tell = (heading: string, words: string, ...actions: HTMLElement[]) =>
      this.screen.show([heading, words], () => dialogue(heading, words, ...actions));
    if (phase === "waiting") {
      const turn = ahead ? `You are number ${ahead + 1} in the queue` : "You are next";
      const words = `The class has ${seats} ${seats === 1 ? "seat" : "seats"}, and there is no room yet. ${turn}.`;
      const back = machine ? [] : [button("Leave the queue", () => this.dismiss("waiting"))];
      tell("Waiting for a seat", `${words} ${title} will start by itself.`, ...back);
    } else if (phase === "starting") {
      const goal = this.records!.course.find(({ name }) => name === exercise)?.goal ?? "";
      tell(`${title}: starting…`, compiling ? COMPILING : machine ? `You drive a ${machine}.` : goal);
    } else if (phase === "saving") {
      tell("Saving…", "Your run and its report are being written.");
    } else if (finished && !this.isReturning) {
      const back = button("Back to the cab", () => (this.isReturning = true, this.update()));
      tell("You have finished", "Your result comes when the others have too, or the instructor ends the site.", back);
    } else {
      this.bar.hidden = true;
      this.screen.show(site, () => {
        const frame = frameOf(this.address("cab", { site, seat }), "The cab");
        frame.onload = () => this.focusCab();
        return [fittedCab(frame)];
      });
    }
  }

  private debrief(attempt: Attempt): HTMLElement {
    const { exercise, key, seat, debrief } = attempt, { records, board } = this;
    const listing = records!.course.find(({ name }) => name === exercise);
    const next = nextExercise(records!, board!.assigned, exercise);
    const actions = [
      ...listing ? [(debrief.passed ? button : primary)("Try again", () => this.start(exercise))] : [],
      ...next ? [(debrief.passed ? primary : button)(`Go on: ${next.title}`, () => this.start(next.name))] : [],
      button("Replay", () => this.review(key, true), "Beside the automatic operator's"),
      ...seat === null ? [button("Report", () => open(this.address("report", { run: key })))] : [],
      button("Course", () => (this.dismiss("debrief"), this.review(null))),
    ];
    const notice = board!.latest === key && board!.notice ? [el("p.missed", board!.notice)] : [];
    return el("div.card.dialogue.broad", debriefView(debrief), ...notice, el("div.actions", ...actions));
  }

  private replays({ key, seat, exercise }: Attempt, isCompared: boolean): HTMLElement {
    const sources = { You: this.address("replay", { run: key, seat: seat ?? 0 }) };
    const theirs = isCompared && { "Automatic operator": this.address("replay", { automatic: exercise }) };
    return new Replays({ ...sources, ...theirs }, () => this.review(key)).element;
  }
}
