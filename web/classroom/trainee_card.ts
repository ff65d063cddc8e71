/** One trainee, live, with what the instructor can do for them. */

import { toneOf } from "../core/debrief.ts";
import { button, el, setText } from "../core/dom.ts";
import { confirmButton, Slot } from "../core/widgets.ts";
import { warningOf } from "../forestry/display/dashboard.ts";
import { progressOf } from "./progress.ts";
import type { Ask, Listing, MarkedStatus, Overview, Standing } from "./types.ts";

const PHASES = { waiting: "Waiting for a seat", starting: "Starting", running: "Driving", saving: "Saving" };

function stateOf({ present, place, live, held }: Overview, isClassPaused: boolean): string {
  if (!present) return "Away";
  if (place?.finished) return "Finished";
  if (place && place.phase !== "running") return PHASES[place.phase];
  if (held || (place && isClassPaused)) return "Paused by you";
  return !place ? "At the course" : live?.paused ? "Paused" : live?.status.operator ? "Operator drives" : "Driving";
}

export class TraineeCard {
  readonly element: HTMLElement;
  isWatched = false;
  private readonly state = el("span.badge");
  private readonly details = new Slot(el("div.details"));
  private readonly buttons: Record<string, HTMLButtonElement>;
  private isHeld = false;

  /** `address` makes them the one whom messages and assignments are for. */
  constructor(trainee: string, ask: Ask, watch: () => void, address: () => void) {
    this.buttons = {
      watch: button("Watch", watch, "Look into this cab"),
      pause: button("Pause", () => ask({ type: "pause", trainee, paused: !this.isHeld })),
      address: button("Message", address, "Send a line of text, or assign an exercise"),
      worker: button("Send a worker", () => ask({ type: "worker", trainee }), "On foot, into the danger zone"),
      end: confirmButton(
        "End",
        () => ask({ type: "end", trainee }),
        "Save the run as it is. A shared site ends for all on it",
      ),
      remove: confirmButton(
        "Remove",
        () => ask({ type: "remove", trainee }),
        "Take the name off the list. Results are kept",
      ),
    };
    const heading = el("div.person", el("h2.name", trainee), this.state);
    const actions = el("div.tools.wrapping", ...Object.values(this.buttons));
    this.element = el("article.card.trainee", heading, this.details.element, actions);
  }

  update(overview: Overview, isClassPaused: boolean, course: Listing[], standing?: Standing): void {
    const { place, live, present, held, assigned, message } = overview, isRunning = place?.phase === "running";
    const { watch, pause, worker, end, remove } = this.buttons,
      listed = (name?: string | null) => course.find((each) => each.name === name);
    [watch.hidden, worker.hidden] = [!isRunning || this.isWatched, !isRunning];
    [end.hidden, remove.hidden] = [!place || place.phase === "saving", !!place];
    [this.isHeld, pause.hidden] = [held, isClassPaused || !(isRunning || held)];
    setText(pause, `${held ? "Resume" : "Pause"}${place?.machine ? " the site" : ""}`);
    setText(this.state, stateOf(overview, isClassPaused));
    const warning = isRunning && live ? warningOf(live.status, live.time) : "";
    this.element.classList.toggle("away", !present);
    this.element.classList.toggle("alarm", !!warning && live?.status.ended !== "halted");
    const progress = live ? ` · ${progressOf(live.status)}` : "";
    const lines = (): HTMLElement[] => [
      ...place ? [el("p.figure", el("b", place.title), place.machine ? `, ${place.machine}` : "", progress)] : [],
      ...warning ? [el("p.missed.warning", warning)] : [],
      ...live ? this.marks(live.status) : place ? [] : this.record(course, standing),
      ...assigned && assigned !== place?.exercise ? [el("p.state", `Assigned: ${listed(assigned)?.title}`)] : [],
      ...message ? [el("p.state.name", `Unread: ${message}`)] : [],
    ];
    this.details.show([overview, standing, course.length, this.isWatched], lines);
  }

  /** All of them beside a watched cab, and otherwise those that are not met. */
  private marks({ exercise, marks: set }: MarkedStatus): HTMLElement[] {
    if (!exercise) return [];
    const { scores, passed } = exercise,
      marks = scores.map(([text, met], k) => {
        const [label, limit, open] = set[k], isOpen = passed === null && open;
        return { label, text, limit, met, tone: toneOf(met || !isOpen ? met : null) };
      });
    const verdict = passed === null ? [] : [el(`b${toneOf(passed)}`, passed ? "Passed" : "Not passed")];
    if (this.isWatched) {
      const rows = marks.map(({ label, text, limit, tone }) =>
        el("tr", el("td", label, el("div.state", limit)), el(`td${tone}`, text))
      );
      return [...verdict, el("table", ...rows)];
    }
    const met = el("span.state", `Marks met: ${marks.filter(({ met }) => met).length} of ${marks.length}`);
    const missed = marks.filter(({ met }) => met === false).map(({ label, text, limit, tone }) =>
      el(`span${tone}`, `${label}: ${text}${tone ? ` (${limit})` : ""}`)
    );
    return [el("p.standing", ...verdict, met, ...missed)];
  }

  private record(course: Listing[], standing?: Standing): HTMLElement[] {
    const { passed = 0, last = null } = standing ?? {};
    const words = last && `Last: ${last.title}, ${last.verdict.toLowerCase()}. ${last.accident ?? ""}`;
    return [
      el("p", `Passed ${passed} of ${course.length}`),
      ...words ? [el(last.accident ? "p.missed" : "p.state", words)] : [],
    ];
  }
}
