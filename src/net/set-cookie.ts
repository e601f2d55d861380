import type { Cookie } from './route.ts';

/** What a reply's `Set-Cookie` lines do. Of several for one name, one that sets it wins. */
export function readSetCookies(lines: string[], now: number): { changed: Cookie[]; removed: Cookie[] } {
  const changed: Cookie[] = [];
  const removed: Cookie[] = [];
  for (const line of lines) {
    const [, name, value = ''] = /^\s*([^=;\s]+)\s*=([^;]*)/.exec(line) ?? [];
    if (!name) continue;
    const cookie = { name, value: value.trim() };
    (cookie.value === '' || hasExpired(line, now) ? removed : changed).push(cookie);
  }
  return { changed, removed };
}

/** `Max-Age` wins over `Expires`, and one that cannot be read is passed over (RFC 6265). */
function hasExpired(line: string, now: number): boolean {
  const maxAge = /;\s*max-age\s*=\s*(-?\d+)\s*(?:;|$)/i.exec(line)?.[1];
  const date = /;\s*expires\s*=([^;]*\d\d?:\d\d[^;]*)/i.exec(line)?.[1] ?? '';
  return maxAge ? Number(maxAge) <= 0 : Date.parse(date) <= now;
}
