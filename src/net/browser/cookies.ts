/** Keeps a browser's cookies in step with the saved login. */
import type { BrowserContext } from 'playwright-core';
import { DAY, SECOND } from '../../base/time.ts';
import type { Cookie, CookieScope, CookieStore } from '../route.ts';

/** The service decides when a login ends, so the browser is not left to drop a cookie by an old date. */
const LIFETIME_IN_BROWSER = 30 * DAY;

export async function readCookies(context: BrowserContext, origin: string): Promise<Cookie[]> {
  const { hostname } = new URL(origin);
  return (await context.cookies())
    .filter(
      ({ domain }) => domain === hostname || (domain.startsWith('.') && `.${hostname}`.endsWith(domain)),
    )
    .map(({ name, value, ...details }) => ({ name, value, scope: scopeOf(details) }));
}

function scopeOf({
  domain,
  partitionKey,
  _crHasCrossSiteAncestor = false,
}: CookieScope): CookieScope | undefined {
  if (partitionKey) return { domain, partitionKey, _crHasCrossSiteAncestor };
  return domain.startsWith('.') ? { domain } : undefined;
}

/** Runs `exchange` with the saved cookies in the browser, and saves what it changed. */
export async function withCookies<T>(
  context: BrowserContext,
  { origin, cookies: saved }: { origin: string; cookies: CookieStore },
  exchange: () => Promise<T>,
): Promise<T> {
  const before = await writeCookies(context, origin, saved.list());
  try {
    return await exchange();
  } finally {
    // A browser that the user has closed has nothing more to tell.
    const after = await readCookies(context, origin).catch(() => before);
    const removed = before.filter(({ name }) => !after.some((cookie) => cookie.name === name));
    await saved.update(notIn(before, after), removed);
  }
}

/** Returns the cookies that the browser then has. */
async function writeCookies(context: BrowserContext, origin: string, cookies: Cookie[]): Promise<Cookie[]> {
  const present = await readCookies(context, origin);
  if (present.length === cookies.length && notIn(present, cookies).length === 0) return present;
  const expires = (Date.now() + LIFETIME_IN_BROWSER) / SECOND;
  const usual = { domain: new URL(origin).hostname, path: '/', secure: true, httpOnly: true, expires };
  await context.clearCookies();
  // One by one, so that a cookie which the browser refuses does not keep out the others.
  await Promise.allSettled(
    cookies.map(({ name, value, scope }) => context.addCookies([{ name, value, ...usual, ...scope }])),
  );
  return readCookies(context, origin);
}

function notIn(known: Cookie[], cookies: Cookie[]): Cookie[] {
  return cookies.filter(
    ({ name, value }) => !known.some((each) => each.name === name && each.value === value),
  );
}
