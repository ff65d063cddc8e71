/** The pieces of which the cab's display is made. */

import { MathUtils } from "three";
import { el, setText } from "../../core/dom.ts";
import { PER_CENT } from "../../core/units.ts";

export class Reading {
  private readonly value = el("b");
  readonly element: HTMLElement;

  constructor(id: string, label: string, unit = "") {
    this.value.id = id;
    this.element = el("div.reading", el("label", label), el("span", this.value, el("small", unit)));
  }

  show(text: string): void {
    setText(this.value, text);
  }
}

export class Bar {
  private readonly fill = el("i");
  readonly element = el("div.bar", this.fill);

  show(share: number, mood = ""): void {
    this.fill.style.width = `${PER_CENT * MathUtils.clamp(share, 0, 1)}%`;
    this.fill.className = mood;
  }
}

export function row(...readings: Reading[]): HTMLElement {
  return el("div.row", ...readings.map(({ element }) => element));
}
