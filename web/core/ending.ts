/** What covers the picture once a run is over: "Saving", and then how it went. */

import { addressOf } from "./address.ts";
import { debriefView } from "./debrief.ts";
import { button, el } from "./dom.ts";
import type { Ending, ServerLink } from "./link.ts";
import { primary } from "./widgets.ts";

export class EndingPanel {
  private readonly element = document.body.appendChild(el("div#ending"));
  private shown: unknown[] = [];

  constructor(private readonly link: ServerLink) {
    this.element.role = "status";
  }

  /** Returns whether it is on show. */
  update(): boolean {
    const { ending, connected, driving, farewell, state } = this.link;
    const isShown = !!ending && (connected || (!!ending.debrief && farewell !== null));
    this.element.hidden = !isShown;
    const now = [ending, connected, driving, state.vacant];
    if (isShown && now.some((each, k) => each !== this.shown[k])) {
      this.shown = now;
      this.element.replaceChildren(el("div.panel.debrief", ...this.parts(ending!)));
    }
    return isShown;
  }

  private parts({ debrief, open }: Ending): HTMLElement[] {
    if (!debrief) return [el("h2", "Saving…"), el("p", "The run's files and its report are being written.")];
    const { link } = this;
    if (!link.connected) return [debriefView(debrief), el("p.quiet", "Worksite has closed. You can close this page.")];
    const actions = [button("Report", () => globalThis.open(addressOf("report")))];
    if (open && link.driving) {
      actions.unshift(primary("Try again", () => link.command("restart")));
      actions.push(button("Close", () => link.command("finish"), "End Worksite"));
    } else if (open && link.state.vacant) actions.push(button("Take the controls", () => link.command("sit")));
    return [debriefView(debrief), el("div.actions", ...actions)];
  }
}
