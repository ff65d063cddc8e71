/** A map on which trees are placed, marked, moved and removed. The machine starts at the origin, and drives along x. */

import { svg } from "../core/dom.ts";
import { CM_PER_M, rounded } from "../core/units.ts";
import type { Species } from "../forestry/types.ts";

export interface PlacedTree {
  at: [number, number];
  dbh_cm: number;
  species: Species;
  cut: boolean;
}

export type Tool = "place" | "mark" | "remove";

export const MAX_TREES = 150;
export const [WEST, EAST, SIDE] = [-8, 62, 19]; // m
export const HALF_ROAD = 2.25, REACH = 9; // m from the road's middle
const MACHINE = { x: -3.5, y: -1.5, width: 7, height: 3, rx: 0.5 }; // m
const CLEAR = 7; // m round the machine's start
const GRID = 10; // m
const CROWN = 0.55, CROWN_GROWTH = 3, RIBBON = 0.3; // m, m for each m of diameter, and m beyond the crown
const LEAST_GAP = 1.3; // m between stems
const ARROW = "M0 0H4M2.8-.9 4 0 2.8 .9";

export class StandMap {
  readonly element = svg("svg", { id: "map", viewBox: `${WEST} ${-SIDE} ${EAST - WEST} ${2 * SIDE}` }) as SVGSVGElement;
  trees: PlacedTree[] = [];
  tool: Tool = "place";
  private readonly stems = svg("g", {});
  private readonly arrow = svg("path", { class: "arrow", d: ARROW });
  private dragged: PlacedTree | null = null;

  /** `fresh` gives what a new tree is like. `onChange` gets why something could not be done, or "". */
  constructor(
    private readonly fresh: () => Omit<PlacedTree, "at">,
    private readonly onChange: (refusal: string) => void,
  ) {
    const band = (kind: string, half: number) =>
      svg("rect", { class: kind, x: WEST, y: -half, width: EAST - WEST, height: 2 * half });
    this.element.append(band("reach", REACH), band("road", HALF_ROAD));
    for (let x = 0; x < EAST; x += GRID) {
      const label = svg("text", { x: x + RIBBON, y: SIDE - CROWN }, `${x} m`);
      this.element.append(svg("path", { class: "grid", d: `M${x} ${-SIDE}V${SIDE}` }), label);
    }
    const words = svg("text", { x: WEST + 1, y: 2 - REACH }, "Within reach"), start = svg("rect", MACHINE);
    start.classList.add("machine");
    this.element.append(words, start, svg("text", { x: MACHINE.x + 1, y: CROWN }, "Start →"));
    this.element.append(this.stems, this.arrow);
    this.element.onpointerdown = (event) => this.press(event);
    this.element.onpointermove = (event) => this.drag(event);
    this.element.onpointerup = this.element.onpointercancel = () => this.dragged = null;
  }

  /** Why no tree can stand there, or "". */
  refusal([x, y]: [number, number], moved?: PlacedTree): string {
    if (x < WEST || x > EAST || Math.abs(y) > SIDE) return "That is off the map.";
    if (Math.hypot(x, y) < CLEAR) return "That is too near the machine.";
    const isCrowded = this.trees.some((each) =>
      each !== moved && Math.hypot(each.at[0] - x, each.at[1] - y) < LEAST_GAP
    );
    if (isCrowded) return "That is too near another tree.";
    return !moved && this.trees.length >= MAX_TREES ? `An exercise takes ${MAX_TREES} trees here.` : "";
  }

  /** `direction` is the one to fell in, in degrees. */
  draw(direction: number | null): void {
    this.arrow.setAttribute("transform", `translate(0 ${-REACH - CLEAR / 2}) rotate(${-(direction ?? 0)})`);
    this.arrow.style.display = direction === null ? "none" : "";
    this.stems.replaceChildren(...this.trees.map((tree) => {
      const { at: [cx, y], species, dbh_cm, cut } = tree, r = radiusOf(tree);
      const name = svg("title", {}, `${species}, ${dbh_cm} cm, ${cut ? "to be felled" : "to be spared"}`);
      const ribbon = cut ? [svg("circle", { class: "ribbon", cx, cy: -y, r: r + RIBBON })] : [];
      return svg("g", {}, name, svg("circle", { class: species, cx, cy: -y, r }), ...ribbon);
    }));
  }

  private placeOf({ clientX, clientY }: PointerEvent): [number, number] {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.element.getScreenCTM()!.inverse());
    return [rounded(x, 1), rounded(-y, 1)];
  }

  private press(event: PointerEvent): void {
    const at = this.placeOf(event), away = (tree: PlacedTree) => Math.hypot(tree.at[0] - at[0], tree.at[1] - at[1]);
    const [hit] = this.trees.filter((tree) => away(tree) < radiusOf(tree) + RIBBON).sort((a, b) => away(a) - away(b));
    const refusal = this.tool === "place" && !hit ? this.refusal(at) : "";
    if (this.tool === "mark" && hit) hit.cut = !hit.cut;
    else if (this.tool === "remove") this.trees = this.trees.filter((tree) => tree !== hit);
    else if (this.tool === "place" && !refusal) {
      this.dragged = hit ?? { at, ...this.fresh() };
      if (!hit) this.trees.push(this.dragged);
      this.element.setPointerCapture(event.pointerId);
    }
    this.onChange(refusal);
  }

  private drag(event: PointerEvent): void {
    if (!this.dragged || this.refusal(this.placeOf(event), this.dragged)) return;
    this.dragged.at = this.placeOf(event);
    this.onChange("");
  }
}

function radiusOf({ dbh_cm }: PlacedTree): number {
  return CROWN + CROWN_GROWTH * dbh_cm / CM_PER_M / 2;
}
