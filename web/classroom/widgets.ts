/** The parts that a class's pages are made of. */

import { el } from "../core/dom.ts";
import { input } from "../core/widgets.ts";
import type { Listing } from "./types.ts";

const LEAST_CAB = [960, 600]; // pixels that its display needs
const OWN = "The instructor's own";

export const MAX_NAME = 60; // characters

export function numberInput(value: number | null, least: number, most: number): HTMLInputElement {
  return input("number", { min: `${least}`, max: `${most}`, value: `${value ?? ""}` });
}

export function labelled(text: string, control: HTMLElement): HTMLElement {
  control.ariaLabel = text;
  return el("label.field", el("span", text), control);
}

/** The browser checks its fields before `action`. */
export function form(action: (event: SubmitEvent) => void, ...children: HTMLElement[]): HTMLFormElement {
  const made = el<HTMLFormElement>("form", ...children);
  made.onsubmit = (event) => {
    event.preventDefault();
    action(event);
  };
  return made;
}

export function submit(label: string): HTMLButtonElement {
  return Object.assign(el<HTMLButtonElement>("button.on", label), { type: "submit" });
}

export function frameOf(address: string, title: string): HTMLIFrameElement {
  return Object.assign(el<HTMLIFrameElement>("iframe"), { src: address, title });
}

/** Where there is too little room for its display, the whole cab is drawn smaller. */
export function fittedCab(frame: HTMLIFrameElement): HTMLElement {
  const box = el("div.fitted", frame);
  new ResizeObserver(() => {
    const { clientWidth: width, clientHeight: height } = box;
    const scale = Math.min(width / LEAST_CAB[0], height / LEAST_CAB[1], 1) || 1;
    Object.assign(frame.style, { width: `${width / scale}px`, height: `${height / scale}px`, scale: `${scale}` });
  }).observe(box);
  return box;
}

export function exerciseCard(listing: Listing, state: HTMLElement, ...actions: HTMLElement[]): HTMLElement {
  const marks = listing.marks.map(([label, limit]) => el("li", `${label}: ${limit}`));
  return el(
    "article.card",
    el("h2", listing.title),
    state,
    el("p", listing.goal),
    el("details", el("summary", "To pass"), el("ul", ...marks)),
    el("div.actions", ...actions),
  );
}

/** The course, in its parts. */
export function courseSections(course: Listing[], card: (listing: Listing) => HTMLElement): HTMLElement[] {
  return [OWN, "Harvester", "Forwarder"].flatMap((name) => {
    const part = course.filter(({ own, forwarder }) => name === (own ? OWN : forwarder ? "Forwarder" : "Harvester"));
    return part.length ? [el("h1", name), el("div.cards", ...part.map(card))] : [];
  });
}
