/** How a run went: its verdict, each mark beside its limit, and what to improve. */

import { el } from "./dom.ts";

export interface Debrief {
  title: string;
  verdict: string;
  /** Null where there were no marks to meet. */
  passed: boolean | null;
  remarks: string[];
  /** `met` is null for a score that has no mark. */
  rows: { label: string; value: string; limit: string; automatic: string; met: boolean | null }[];
  advice: string[];
  /** Where its files are. */
  note?: string;
}

export function toneOf(met: boolean | null | undefined): string {
  return met === true ? ".met" : met === false ? ".missed" : "";
}

export function debriefView({ title, verdict, passed, remarks, rows, advice, note }: Debrief): HTMLElement {
  const hasLimits = rows.some((row) => row.limit), isCompared = rows.some((row) => row.automatic);
  const line = (cells: HTMLElement[]) => el("tr", ...cells.filter((_, k) => [true, true, hasLimits, isCompared][k]));
  const table = el(
    "table",
    line(["", "This run", "To pass", "Automatic operator"].map((name) => el("th", name))),
    ...rows.map(({ label, value, limit, automatic, met }) =>
      line([
        el("td", label),
        el(`td${toneOf(met)}`, met === null ? value : `${value} ${met ? "✓" : "✗"}`),
        el("td", limit),
        el("td", automatic),
      ])
    ),
  );
  return el(
    "div.debrief",
    el("div", el("p.quiet", title), el(`h2${toneOf(passed)}#outcome`, verdict)),
    ...remarks.map((remark) => el("p", remark)),
    ...rows.length ? [table] : [],
    ...advice.length ? [el("h3", "What to improve"), el("ul", ...advice.map((each) => el("li", each)))] : [],
    ...note ? [el("p.quiet", note)] : [],
  );
}
