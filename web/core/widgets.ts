/** Buttons, fields and lists that the cab, the editor and a class's pages all use. */

import { button, el } from "./dom.ts";

const CONFIRMING_TIME = 8000; // ms

export function primary(label: string, action: () => void, tip = ""): HTMLButtonElement {
  const made = button(label, action, tip);
  made.classList.add("on");
  return made;
}

/** It must be pressed twice, and shows `question` in between. */
export function confirmButton(label: string, action: () => void, tip = "", question = "Sure?"): HTMLButtonElement {
  let timer = 0;
  const disarm = () => {
    clearTimeout(timer);
    made.textContent = label;
    made.classList.remove("on");
  };
  const made = button(label, () => {
    if (!made.classList.toggle("on")) return disarm(), action();
    made.textContent = question;
    timer = setTimeout(disarm, CONFIRMING_TIME);
  }, tip);
  return made;
}

export function input(type: string, settings: Partial<HTMLInputElement>): HTMLInputElement {
  return Object.assign(el<HTMLInputElement>("input"), { type }, settings as object);
}

export type Options = [value: string, text: string][];

export function select(label: string, options: Options = []): HTMLSelectElement {
  const made = Object.assign(el<HTMLSelectElement>("select"), { ariaLabel: label });
  offer(made, options);
  return made;
}

/** What was chosen stays so, and a list that is open is not disturbed for nothing. */
export function offer(list: HTMLSelectElement, options: Options): void {
  const offered = [...list.options].map(({ value, textContent }) => [value, textContent]);
  if (JSON.stringify(offered) === JSON.stringify(options)) return;
  const { value } = list;
  list.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
  if (options.some(([each]) => each === value)) list.value = value;
}

/** Shows what `make` gives, and makes it anew only when its `subject` has changed. */
export class Slot {
  private subject = "";

  constructor(readonly element: HTMLElement) {}

  show(subject: unknown, make: () => (Node | string)[]): void {
    if (this.subject === JSON.stringify(subject)) return;
    this.subject = JSON.stringify(subject);
    this.element.replaceChildren(...make());
  }
}
