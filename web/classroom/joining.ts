/** A trainee joins by name, and gets a key. The tab keeps it over a reload, and the browser if they ask. */

import { addressOf, asked } from "../core/address.ts";
import { button, el } from "../core/dom.ts";
import { input } from "../core/widgets.ts";
import { form, labelled, MAX_NAME, submit } from "./widgets.ts";

interface Remembered {
  name: string;
  key: string;
}

/** Each class has its own. */
function item(): string {
  return `worksite.class.${asked("token")}`;
}

function read<T>(storage: () => Storage, otherwise: T): T {
  try {
    return JSON.parse(storage().getItem(item()) ?? "null") ?? otherwise;
  } catch {
    return otherwise;
  }
}

function write(storage: () => Storage, value: unknown): void {
  try {
    storage().setItem(item(), JSON.stringify(value));
  } catch {
    // Without storage the key lasts until the page is reloaded.
  }
}

function remembered(): Remembered | null {
  return read<Remembered | null>(() => localStorage, null);
}

export function tabsKey(): string | null {
  return read<string | null>(() => sessionStorage, null);
}

export function keepKey(key: string): void {
  write(() => sessionStorage, key);
}

/** Whoever uses this browser next can go on under that name, so it is only done when they ask. */
function rememberKey(name: string, key: string): void {
  write(() => localStorage, { name, key });
}

export function forgetKey(key: string): void {
  write(() => sessionStorage, null);
  if (remembered()?.key === key) write(() => localStorage, null);
}

export function joiningView(remark: string, onKey: (key: string) => void): HTMLElement {
  const name = input("text", { required: true, maxLength: MAX_NAME, autocomplete: "off" });
  const problem = Object.assign(el("p.missed#problem", remark), { role: "alert" });
  const own = input("checkbox", {}), known = remembered();
  const join = async () => {
    const response = await fetch(addressOf("join", { name: name.value }), { method: "POST" }).catch(() => null);
    problem.textContent = !response ? "The class's server does not answer." : response.ok ? "" : await response.text();
    if (!response?.ok) return;
    const { key } = await response.json();
    if (own.checked) rememberKey(name.value, key);
    onKey(key);
  };
  const remembering = el("label.tick", own, "Remember me: nobody else uses this browser");
  setTimeout(() => name.focus());
  return el(
    "div.card.dialogue",
    el("h2", "Join the class"),
    form(join, labelled("Your name", name), remembering, el("div.actions", submit("Join"))),
    problem,
    ...known ? [el("div.actions", button(`Continue as ${known.name}`, () => onKey(known.key)))] : [],
  );
}
