/** The pieces that are left in the stem, drawn along it from the butt, with the saw where it now is. */

import { el } from "../../core/dom.ts";
import { CM_PER_M, PER_CENT } from "../../core/units.ts";
import { type Mark, UNSOLD } from "../products.ts";
import type { PlannedLog, Status } from "../types.ts";

const COLOURS = ["#e8b866", "#86c79a", "#8db8e8", "#d7a3d6", "#d9d58a"]; // as they are met, in a recording without marks

export class StemPlan {
  private readonly pieces = el("div.pieces");
  private readonly saw = el("i.saw");
  private readonly worth = el("label");
  private readonly element = el("div.panel#plan", el("div.stem", this.pieces, this.saw), this.worth);
  private readonly products: string[] = [];
  private shown = "";

  constructor(parent: HTMLElement, private readonly marks: Mark[]) {
    this.element.hidden = true;
    parent.append(this.element);
  }

  update({ plan, head }: Status): void {
    this.element.hidden = !plan;
    if (!plan) return;
    const whole = plan.reduce((sum, [cm]) => sum + cm, 0), fed = CM_PER_M * (head?.stem?.fed ?? 0);
    this.saw.style.left = `${PER_CENT * Math.min(Math.max(fed / whole, 0), 1)}%`;
    if (this.shown === (this.shown = JSON.stringify(plan))) return;
    this.pieces.replaceChildren(...plan.map((piece) => this.draw(piece)));
    this.worth.textContent = `Worth ${plan.reduce((sum, [, , value]) => sum + value, 0).toFixed(0)}`;
  }

  private draw([cm, product, , number]: PlannedLog): HTMLElement {
    if (product && !this.products.includes(product)) this.products.push(product);
    const piece = el("span", el("b", String(cm)), ` ${product || "Waste"}`);
    piece.style.flex = `${cm} 1 0`;
    const unmarked = product ? COLOURS[this.products.indexOf(product) % COLOURS.length] : UNSOLD;
    piece.style.background = this.marks[number ?? -1]?.colour ?? unmarked;
    return piece;
  }
}
