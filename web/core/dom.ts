/** Small helpers for the page. Text is only ever set as text, so names with markup in them stay names. */

import { MINUTES_PER_HOUR, SECONDS_PER_HOUR, SECONDS_PER_MINUTE } from "./units.ts";

type Child = Node | string;

/** `selector` is a tag with classes and an id, as in "div.panel#help". */
export function el<T extends HTMLElement = HTMLElement>(selector: string, ...children: Child[]): T {
  const [tag, ...marks] = selector.split(/(?=[.#])/), element = document.createElement(tag) as T;
  for (const mark of marks) mark[0] === "#" ? element.id = mark.slice(1) : element.classList.add(mark.slice(1));
  element.append(...children);
  return element;
}

export function svg(tag: string, attributes: Record<string, string | number>, ...children: Child[]): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

export function button(label: string, action: () => void, tip = ""): HTMLButtonElement {
  const made = el<HTMLButtonElement>("button", label);
  made.title = tip;
  made.onclick = (event) => {
    if (event.detail) made.blur(); // Else Space, which is a control, would press it again.
    action();
  };
  return made;
}

export function slider(least: number, most: number, label: string, action: (value: number) => void): HTMLInputElement {
  const input = el<HTMLInputElement>("input");
  Object.assign(input, { type: "range", min: least, max: most, step: "any", ariaLabel: label });
  input.oninput = () => action(input.valueAsNumber);
  return input;
}

export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export function capitalised(word: string): string {
  return word[0].toUpperCase() + word.slice(1);
}

export function clock(seconds: number): string {
  const whole = Math.floor(seconds), two = (value: number) => String(value).padStart(2, "0");
  const hours = Math.floor(whole / SECONDS_PER_HOUR),
    minutes = Math.floor(whole / SECONDS_PER_MINUTE) % MINUTES_PER_HOUR;
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % SECONDS_PER_MINUTE)}`;
}
