/** A class page's link to its server. It connects again by itself, and says so meanwhile. */

import { addressOf, isOutOfDate } from "../core/address.ts";
import { el } from "../core/dom.ts";
import { FULL } from "../core/link.ts";
import type { Ask, Reply } from "./types.ts";

const RETRY = 1000, REPLY_TIME = 5000; // ms
const LOST = "The class's server does not answer. Trying again…";

export class BoardLink {
  private readonly trouble = el("div#trouble");
  private readonly toast = el("div#toast");
  private socket!: WebSocket;
  private awaited: ((reply: Reply) => void)[] = [];
  private toastTimer = 0;
  private isClosed = false;

  /** `handlers` get the messages, by their types. "unknown" means that the token is no longer good. */
  constructor(private readonly token: string, private readonly handlers: Record<string, (message: never) => void>) {
    this.trouble.role = "alert";
    this.toast.role = "status";
    document.body.append(this.trouble, this.toast);
    this.connect();
  }

  readonly ask: Ask = async (command) => {
    const { done, text } = await new Promise<Reply>((resolve) => {
      if (this.socket.readyState !== WebSocket.OPEN) return resolve({ done: false, text: LOST });
      this.awaited.push(resolve);
      this.socket.send(JSON.stringify(command));
    });
    [this.toast.textContent, this.toast.className] = [text, done ? "" : "refused"];
    clearTimeout(this.toastTimer);
    this.toastTimer = setTimeout(() => this.toast.textContent = "", done ? REPLY_TIME : 2 * REPLY_TIME);
    return done;
  };

  close(): void {
    this.isClosed = true;
    this.socket.close();
    this.trouble.remove();
    this.toast.remove();
  }

  private connect(): void {
    if (this.isClosed) return;
    this.socket = new WebSocket(`ws://${location.host}${addressOf("board", { token: this.token })}`);
    this.socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      this.trouble.textContent = "";
      if (message.type === "reply") this.awaited.shift()?.(message);
      else this.handlers[message.type]?.(message as never);
    };
    this.socket.onclose = (event) => this.closed(event);
  }

  private async closed({ code, reason }: CloseEvent): Promise<void> {
    for (const resolve of this.awaited.splice(0)) resolve({ done: false, text: LOST });
    if (this.isClosed) return;
    if (await isOutOfDate(addressOf("", { token: this.token }))) return this.handlers.unknown(undefined as never);
    this.trouble.textContent = code === FULL ? `There is no room: ${reason}. Close one.` : LOST;
    setTimeout(() => this.connect(), RETRY);
  }
}
