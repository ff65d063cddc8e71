/** The logs that the head has cut last, as a harvester's computer lists them. */

import { el } from "../../core/dom.ts";
import { type Mark, swatchOf } from "../products.ts";
import type { Status } from "../types.ts";

export class LogList {
  private readonly element = el("div.panel#cut-logs");
  private shown = "";

  constructor(parent: HTMLElement, private readonly marks: Mark[]) {
    parent.append(this.element);
  }

  update({ production: { last = [], logs } }: Status): void {
    const state = JSON.stringify([logs, last]);
    if (state === this.shown) return;
    this.shown = state;
    this.element.hidden = !last.length;
    const rows = last.map(([cm, top, volume, product], k) => {
      const name = el("td", swatchOf(this.marks[product]), String(logs - k));
      return el("tr", name, ...[String(cm), String(top), volume.toFixed(3)].map((text) => el("td", text)));
    });
    const titles = ["Log", "cm", "Top mm", "m³"].map((name) => el("th", el("label", name)));
    this.element.replaceChildren(el("table", el("tr", ...titles), ...rows));
  }
}
