/** The page's own address, which holds its token. */

const FORBIDDEN = 403;

export function asked(name: string): string {
  return new URLSearchParams(location.search).get(name) ?? "";
}

/** Of something else on the same server. */
export function addressOf(path: string, query: Record<string, string | number> = {}): string {
  const kept = { token: asked("token"), ...asked("detail") ? { detail: asked("detail") } : {} };
  return `/${path}?${new URLSearchParams({ ...kept, ...query } as Record<string, string>)}`;
}

/** A browser does not say why a WebSocket was refused, so this asks for a page. */
export async function isOutOfDate(address = location.href): Promise<boolean> {
  return (await fetch(address, { method: "HEAD" }).catch(() => null))?.status === FORBIDDEN;
}
