/**
 * What the page remembers. Each run has another port, and a browser keeps local storage apart by port, so settings
 * are cookies. A page that is opened from a file has no cookies, and uses local storage. The server drops
 * all cookies unread, so that no amount of them can block the stream.
 */

import { SECONDS_PER_HOUR } from "./units.ts";

const KEPT = 400 * 24 * SECONDS_PER_HOUR; // s, the longest that browsers allow

function stored(name: string): string | null {
  const cookie = document.cookie.split("; ").find((each) => each.startsWith(`${name}=`));
  return cookie ? decodeURIComponent(cookie.slice(name.length + 1)) : localStorage.getItem(name);
}

export function recall<T>(key: string, otherwise: T): T {
  try {
    const value = JSON.parse(stored(`worksite.${key}`) ?? "null");
    return value !== null && typeof value === typeof otherwise ? value : otherwise;
  } catch {
    return otherwise;
  }
}

/** A value must stay under 4 kB, encoded. */
export function remember(key: string, value: unknown): void {
  const name = `worksite.${key}`, text = JSON.stringify(value);
  try {
    document.cookie = `${name}=${encodeURIComponent(text)}; max-age=${KEPT}; samesite=strict`;
    localStorage.setItem(name, text);
  } catch {
    // Without storage the setting lasts until the page closes.
  }
}
