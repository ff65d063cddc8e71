/** The head's state: its jaws, stem and saw seen along the stem, and its tilt seen from the side. */

import { svg } from "../../core/dom.ts";
import { DEGREE } from "../../core/units.ts";
import type { HeadStatus } from "../types.ts";

// In the picture's units, and degrees:
const SCALE = 62; // for each metre of diameter
const STEM = { x: 42, restsAt: 54, leastRadius: 2 };
const JAW = { left: 25, right: 59, y: 56, shut: -48, travel: 66 };
const SAW = { x: 64, y: 60, travel: 85 };
const PIVOT = { x: 106, y: 42 };

export class HeadPicture {
  private readonly jaws = [1, -1].map(() => svg("path", { class: "jaw", d: "M0 0C10 -8 11 -24 1 -35" }));
  private readonly stem = svg("circle", { class: "stem", cx: STEM.x, r: 0 });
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
    svg("rect", { class: "body", x: 20, y: STEM.restsAt, width: 44, height: 15, rx: 4 }),
    ...this.jaws,
    svg("path", { class: "hanger", d: `M${PIVOT.x} 2V${PIVOT.y}` }),
    this.side,
    svg("circle", { class: "pivot", cx: PIVOT.x, cy: PIVOT.y, r: 2.5 }),
  );

  update({ opening, tilt, sawing, through, stem }: HeadStatus): void {
    const radius = stem ? Math.max(SCALE * stem.diameter / 2, STEM.leastRadius) : 0;
    const turn = `rotate(${JAW.shut + JAW.travel * opening})`;
    this.jaws.forEach((jaw, k) =>
      jaw.setAttribute("transform", `translate(${k ? JAW.left : JAW.right} ${JAW.y}) scale(${k ? -1 : 1} 1) ${turn}`)
    );
    this.stem.setAttribute("r", String(radius));
    this.stem.setAttribute("cy", String(STEM.restsAt - radius));
    this.saw.setAttribute("transform", `translate(${SAW.x} ${SAW.y}) rotate(${SAW.travel * through})`);
    this.saw.classList.toggle("running", sawing);
    this.side.setAttribute("transform", `translate(${PIVOT.x} ${PIVOT.y}) rotate(${tilt / DEGREE})`);
    this.sideStem.style.visibility = stem ? "visible" : "hidden";
  }
}
