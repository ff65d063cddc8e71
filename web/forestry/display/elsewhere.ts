/** Tells a driver who is following another machine that the controls have not gone with the picture. */

import { el } from "../../core/dom.ts";
import { worded } from "./hints.ts";

export class Elsewhere {
  private readonly words = el("div");
  private readonly element = el("div#elsewhere", this.words);
  private shown = "";

  constructor(parent: HTMLElement) {
    parent.append(this.element);
    this.words.role = "status";
  }

  /** `name` is that of the machine that is watched, if there is one, and `trouble` is a warning about their own. */
  show(name: string | undefined, trouble: string, nameOf: (action: string) => string): void {
    this.element.hidden = name === undefined;
    const state = JSON.stringify([name, trouble, nameOf("follow")]);
    if (state === this.shown) return;
    this.shown = state;
    this.element.classList.toggle("bad", !!trouble);
    const own = trouble ? `Your own machine: ${trouble}` : "Your controls still work your own machine.";
    this.words.replaceChildren(...name ? [`Watching ${name}. ${own} `, ...worded("Next {follow}", nameOf)] : []);
  }
}
