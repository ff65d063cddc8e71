/** Each product's mark. Its colour is one of Okabe and Ito's, and its shape tells it apart without any colour. */

import { svg } from "../core/dom.ts";

type Polygon = [number, number][];

export interface Mark {
  label: string;
  colour: string;
  /** An index of `SHAPES`. */
  shape: number;
}

const COLOURS = ["#56b4e9", "#e8601c", "#f0e442", "#cc79a7", "#00b585", "#ffffff"];
export const UNSOLD = "#8a8f91";

function regular(corners: number, radius: number, turn: number): Polygon {
  const angles = Array.from({ length: corners }, (_, k) => turn + 2 * Math.PI * k / corners);
  return angles.map((angle) => [radius * Math.sin(angle), -radius * Math.cos(angle)]);
}

const ARM: Polygon = [[0.33, -0.33], [0.94, -0.33], [0.94, 0.33]];
const CROSS = [ARM, ARM.map(([x, y]) => [-y, x]), ARM.map(([x, y]) => [-x, -y]), ARM.map(([x, y]) => [y, -x])].flat();
const BAR: Polygon = [[-0.92, -0.38], [0.92, -0.38], [0.92, 0.38], [-0.92, 0.38]];
/** Within the unit circle, with y down. The last is kept for logs that do not sell. */
export const SHAPES = [
  regular(16, 0.9, 0),
  regular(3, 1.1, 0),
  regular(4, 1, Math.PI / 4),
  BAR,
  regular(4, 1, 0).map(([x, y]) => [0.6 * x, y]),
  CROSS,
] as Polygon[];

export function marksOf(labels: string[] = []): Mark[] {
  const last = SHAPES.length - 1;
  return labels.map((label, k) =>
    k < labels.length - 1
      ? { label, colour: COLOURS[k % COLOURS.length], shape: k % last }
      : { label, colour: UNSOLD, shape: last }
  );
}

export function pathOf({ shape }: Mark): string {
  return `M${SHAPES[shape].join("L")}Z`;
}

export function swatchOf(mark: Mark): SVGElement {
  return svg(
    "svg",
    { viewBox: "-1.1 -1.1 2.2 2.2", class: "swatch" },
    svg("path", { d: pathOf(mark), fill: mark.colour }),
  );
}
