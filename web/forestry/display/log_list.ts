/** The logs that the head has cut last, as a harvester's computer lists them. */

import { el } from "../../core/dom.ts";
import { Slot } from "../../core/widgets.ts";
import { type Mark, swatchOf } from "../products.ts";
import type { CutLog, Status } from "../types.ts";

export class LogList {
  private readonly panel = new Slot(el("div.panel#cut-logs"));

  constructor(parent: HTMLElement, private readonly marks: Mark[]) {
    parent.append(this.panel.element);
  }

  update({ production: { last = [], logs } }: Status): void {
    this.panel.element.hidden = !last.length;
    this.panel.show([logs, last], () => [this.table(last, logs)]);
  }

  /** `logs` is the number of the newest. */
  private table(last: CutLog[], logs: number): HTMLElement {
    const rows = last.map(([cm, top, volume, product], k) => {
      const name = el("td", swatchOf(this.marks[product]), String(logs - k));
      return el("tr", name, ...[String(cm), String(top), volume.toFixed(3)].map((text) => el("td", text)));
    });
    const titles = ["Log", "cm", "Top mm", "m³"].map((name) => el("th", el("label", name)));
    return el("table", el("tr", ...titles), ...rows);
  }
}
