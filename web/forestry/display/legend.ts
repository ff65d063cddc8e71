/** The products that are on the site, with their marks. A forwarder's has its load of each. */

import { el } from "../../core/dom.ts";
import { type Mark, swatchOf } from "../products.ts";
import type { Batch } from "../types.ts";

const MOST_ROWS = 10; // Those that are in the load come first, if there are more.

export class Legend {
  private readonly table = el("table");
  private readonly element = el("div.panel#legend", this.table);
  private shown = "";

  constructor(parent: HTMLElement, private readonly marks: Mark[]) {
    parent.append(this.element);
  }

  /** `counts` are the logs of each product. */
  update(counts: number[], bunk?: Batch[]): void {
    const present = counts.flatMap((count, product) => count ? [product] : []);
    if (this.shown === (this.shown = JSON.stringify([present, bunk]))) return;
    const batchOf = (product: number) => bunk?.find((batch) => batch[0] === product);
    if (present.length > MOST_ROWS) present.sort((a, b) => Number(!batchOf(a)) - Number(!batchOf(b)));
    const titles = el("tr", ...["In the bunk", "Logs", "m³", "kg"].map((title) => el("th", el("label", title))));
    const rows = present.slice(0, MOST_ROWS).map((product) => {
      const mark = this.marks[product], batch = batchOf(product);
      const figures = batch ? [String(batch[1]), batch[2].toFixed(2), String(batch[3])] : bunk ? ["–", "–", "–"] : [];
      return el("tr", el("td", swatchOf(mark), mark.label), ...figures.map((figure) => el("td", figure)));
    });
    this.table.replaceChildren(...bunk ? [titles] : [], ...rows);
    this.element.hidden = !present.length;
  }
}
