/** What surrounds every view: the top bar, the run's buttons, and notices about the link. */

import { button, el, setText } from "./dom.ts";
import { EndingPanel } from "./ending.ts";
import { remember } from "./settings.ts";
import type { Command, ServerLink } from "./link.ts";
import type { View } from "./view.ts";
import { confirmButton } from "./widgets.ts";

const NOTICE_TIME = 4000; // ms
const ONLY_WATCHING = "You are watching, so the controls are not yours.";
const UNDER_BAR = 12; // pixels from the top bar to the panels

export class PageFrame {
  /** For a presentation's own buttons. */
  readonly tools = el("div.tools");
  private readonly role = el("span.badge#role");
  private readonly notice = el("div.notice#notice");
  private readonly curtain = el("div.curtain#curtain");
  private readonly why = el("div.notice#why");
  private readonly ending?: EndingPanel;
  private readonly buttons = new Map<string, HTMLButtonElement>();
  private noticeTimer = 0;

  constructor(title: string, view: View, private readonly link: ServerLink | null) {
    document.title = `${title} · Worksite`;
    const detail = button(view.detailed ? "High detail" : "Low detail", () => {
      remember("detail", view.detailed ? "low" : "high");
      const address = new URL(location.href);
      address.searchParams.delete("detail");
      location.replace(address);
    }, "Shadows and fine scenery, or speed");
    if (link) {
      link.onRefused = () => this.say(ONLY_WATCHING);
      const confirmed = (label: string, command: Command) =>
        confirmButton(label, () => link.command(command), "", `${label}? Press again`);
      this.ending = new EndingPanel(link);
      this.buttons.set("sit", button("Take the controls", () => link.command("sit")))
        .set("pause", button("Pause", () => link.togglePause()))
        .set("edit", button("Edit the cell", () => link.command("edit"), "Leave this check for the editor"))
        .set("restart", confirmed("Restart", "restart"))
        .set("finish", confirmed("Finish", "finish"));
    }
    const heading = el("div.heading", el("b", "Worksite"), el("span#title", title), this.role);
    const bar = el("header", heading, this.tools, el("div.tools", detail, ...this.buttons.values()));
    new ResizeObserver(() => document.body.style.setProperty("--top", `${bar.offsetHeight + UNDER_BAR}px`)).observe(
      bar,
    );
    this.notice.role = this.why.role = "status";
    document.body.append(bar, this.notice, this.why, this.curtain);
  }

  /** A presentation may give them a place among its own panels. */
  get notices(): HTMLElement[] {
    return [this.notice, this.why];
  }

  /** As its button does, so it must be asked for twice. */
  finish(): void {
    const made = this.buttons.get("finish");
    if (made && !made.hidden) made.click();
  }

  say(text: string): void {
    this.notice.textContent = text;
    clearTimeout(this.noticeTimer);
    this.noticeTimer = setTimeout(() => this.notice.textContent = "", NOTICE_TIME);
  }

  update(): void {
    if (!this.link) return setText(this.role, "Replay");
    const { state, driving, connected, farewell, commands, ending, trouble } = this.link;
    const watching = state.watchers ? ` · ${state.watchers} watching` : "";
    setText(this.role, !connected ? "Offline" : driving ? `In control${watching}` : "Watching");
    for (const [name, made] of this.buttons) {
      made.hidden = !!ending || !(name === "sit" ? connected && state.vacant : driving && commands.includes(name));
    }
    this.buttons.get("pause")!.disabled = state.held;
    for (const panel of document.querySelectorAll<HTMLElement>(".for-driver")) panel.inert = !driving;
    for (const words of document.querySelectorAll<HTMLElement>(".for-hands")) words.hidden = !driving;
    setText(this.buttons.get("pause")!, state.paused ? "Play" : "Pause");
    this.buttons.get("pause")!.classList.toggle("on", state.paused);
    const isOver = this.ending!.update();
    setText(this.why, connected && !isOver ? state.why ?? "" : "");
    setText(this.curtain, isOver ? "" : farewell ?? (trouble || (state.failure ?? "")));
  }
}
