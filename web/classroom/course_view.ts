/** The course as one trainee sees it, with how far they have come. */

import { toneOf } from "../core/debrief.ts";
import { button, el } from "../core/dom.ts";
import { primary } from "../core/widgets.ts";
import type { Attempt, Listing, TraineeRecords } from "./types.ts";
import { courseSections, exerciseCard } from "./widgets.ts";

function hasPassed(attempts: Attempt[], { name }: Listing): boolean {
  return attempts.some(({ exercise, debrief }) => exercise === name && debrief.passed);
}

/** The one that is assigned, or else the first that is not passed, from the one after `last` on. */
export function nextExercise(
  { course, attempts }: TraineeRecords,
  assigned: string | null,
  last = "",
): Listing | undefined {
  const from = course.findIndex(({ name }) => name === last) + 1;
  const open = [...course.slice(from), ...course.slice(0, from)].filter((each) => each.name !== last);
  return open.find(({ name }) => name === assigned) ?? open.find((each) => !hasPassed(attempts, each));
}

export function courseView(
  records: TraineeRecords,
  assigned: string | null,
  start: (exercise: string) => void,
  review: (attempt: Attempt) => void,
): HTMLElement[] {
  const { course, attempts } = records, next = nextExercise(records, assigned);
  const card = (listing: Listing) => {
    const own = attempts.filter(({ exercise }) => exercise === listing.name), isPassed = hasPassed(own, listing);
    const tries = `${own.length} ${own.length === 1 ? "try" : "tries"}`;
    const state = !own.length ? "Not tried" : isPassed ? `✓ Passed · ${tries}` : `Not passed yet · ${tries}`;
    const actions = [button(own.length ? "Try again" : "Start", () => start(listing.name))];
    if (own.length) actions.push(button("Last result", () => review(own.at(-1)!)));
    return exerciseCard(listing, el(`p.state${isPassed ? ".met" : ""}`, state), ...actions);
  };
  const passed = course.filter((each) => hasPassed(attempts, each)).length;
  const progress = Object.assign(el("progress"), { max: course.length, value: passed, ariaLabel: "Exercises passed" });
  const lead = next && el(
    "div.card.lead",
    el("p.state", next.name === assigned ? "Assigned by your instructor" : "Next in the course"),
    el("h2", next.title),
    el("p", next.goal),
    el("div.actions", primary(`Start ${next.title}`, () => start(next.name))),
  );
  const rows = attempts.toReversed().map((attempt) => {
    const { title, verdict, passed } = attempt.debrief;
    const cells = [el("td", attempt.started), el("td", title), el(`td${toneOf(passed)}`, verdict)];
    return el("tr", ...cells, el("td", button("Result", () => review(attempt))));
  });
  return [
    el("div.actions#progress", progress, `${passed} of ${course.length} exercises passed`),
    ...lead ? [lead] : [],
    ...courseSections(course, card),
    ...rows.length ? [el("h1", "Your attempts"), el("div.debrief", el("table", ...rows))] : [],
  ];
}
