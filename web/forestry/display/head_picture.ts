/** The head's state: its jaws, stem and saw seen along the stem, and its tilt seen from the side. */

import { svg } from "../../core/dom.ts";
import type { HeadStatus } from "../types.ts";

const DEGREES = 180 / Math.PI;
const SCALE = 62; // units of the picture for each metre of diameter

export class HeadPicture {
  private readonly jaws = [1, -1].map(() => svg("path", { class: "jaw", d: "M0 0C10 -8 11 -24 1 -35" }));
  private readonly stem = svg("circle", { class: "stem", cx: 42, r: 0 });
  private readonly saw = svg("rect", { class: "saw", x: -44, y: -2, width: 46, height: 4, rx: 2 });
  private readonly sideStem = svg("rect", { class: "stem", x: 6, y: -30, width: 6, height: 48 });
  private readonly side = svg(
    "g",
    {},
    this.sideStem,
    svg("rect", { class: "body", x: -7, y: -14, width: 13, height: 28, rx: 3 }),
  );
  readonly element = svg(
    "svg",
    { viewBox: "0 0 140 72", class: "head", role: "img", "aria-label": "The head" },
    this.stem,
    this.saw,
    svg("rect", { class: "body", x: 20, y: 54, width: 44, height: 15, rx: 4 }),
    ...this.jaws,
    svg("path", { class: "hanger", d: "M106 2V42" }),
    this.side,
    svg("circle", { class: "pivot", cx: 106, cy: 42, r: 2.5 }),
  );

  update({ opening, tilt, sawing, through, stem }: HeadStatus): void {
    const radius = stem ? Math.max(SCALE * stem.diameter / 2, 2) : 0;
    this.jaws.forEach((jaw, k) =>
      jaw.setAttribute("transform", `translate(${k ? 25 : 59} 56) scale(${k ? -1 : 1} 1) rotate(${-48 + 66 * opening})`)
    );
    this.stem.setAttribute("r", String(radius));
    this.stem.setAttribute("cy", String(54 - radius));
    this.saw.setAttribute("transform", `translate(64 60) rotate(${85 * through})`);
    this.saw.classList.toggle("running", sawing);
    this.side.setAttribute("transform", `translate(106 42) rotate(${DEGREES * tilt})`);
    this.sideStem.style.visibility = stem ? "visible" : "hidden";
  }
}
