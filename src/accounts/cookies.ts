/** The service's cookies, and which of them make up the login of one account. */
import { sha256 } from '../base/hash.ts';
import { compareText } from '../base/text.ts';
import type { Cookie } from '../net/route.ts';

export const SESSION_TOKEN = '__Secure-next-auth.session-token';
export const ACCOUNT_TOKEN = '__Secure-pplx.session.';
const LAST_ACTIVE = '__Host-pplx-last-active-account';

/** Cookies that may sign in one account. Only a probe proves it. */
export interface Offer {
  cookies: Cookie[];
  /** The user that the cookies name, and so the one that the probe must name. */
  userId: string | undefined;
  /** Whether this account is the one that the browser had open. */
  active: boolean;
  /** The browser whose store they were read from. */
  browser?: string | undefined;
  userAgent?: string | undefined;
}

/** The whole token, or one of its numbered pieces. */
export function isSessionToken({ name }: Cookie): boolean {
  return name === SESSION_TOKEN || name.startsWith(`${SESSION_TOKEN}.`);
}

export function isToken(cookie: Cookie): boolean {
  return isSessionToken(cookie) || cookie.name.startsWith(ACCOUNT_TOKEN);
}

/** Such as Cloudflare's: they belong to the browser and not to an account. */
export function isBrowserCookie(cookie: Cookie): boolean {
  return !isToken(cookie) && cookie.name !== LAST_ACTIVE;
}

/** Recognises a set of cookies without holding their values. */
export function fingerprint(cookies: Cookie[]): string {
  return sha256(
    cookies
      .map(({ name, value }) => `${name}=${value}`)
      .sort(compareText)
      .join(';'),
  );
}

export function overlay(cookies: Cookie[], newer: Cookie[]): Cookie[] {
  const byName = new Map(cookies.map((cookie) => [cookie.name, cookie]));
  // Only a browser says how a cookie is filed, so a new value from elsewhere keeps the old one's scope.
  for (const cookie of newer) byName.set(cookie.name, { ...byName.get(cookie.name), ...cookie });
  return [...byName.values()];
}

/** The id of the account that was last active, as the site keeps it in a cookie or in storage: perhaps quoted. */
export function parseAccountId(stored = ''): string | undefined {
  return /^[\w-]+$/.exec(stored.replace(/"|%22/g, ''))?.[0];
}

/** Splits a browser's cookies by account, the likeliest first. No offer holds another's token. */
export function candidatesIn(cookies: Cookie[]): Offer[] {
  const common = cookies.filter(isBrowserCookie);
  const sessionToken = cookies.filter(isSessionToken);
  const accountTokens = cookies.filter(({ name }) => name.startsWith(ACCOUNT_TOKEN));
  const sessionValue = sessionToken
    .toSorted((left, right) => pieceNumber(left) - pieceNumber(right))
    .map(({ value }) => value)
    .join('');
  const lastActive = cookies.filter(({ name }) => name === LAST_ACTIVE);
  const twin = accountTokens.find(({ value }) => value === sessionValue);
  const activeId = twin ? ownerOf(twin) : parseAccountId(lastActive[0]?.value);
  const activeToken = accountTokens.filter((token) => ownerOf(token) === activeId);

  // Old and new clients choose the account by different cookies, so all three are set alike.
  const offers = accountTokens.map((token): Offer => {
    const userId = ownerOf(token);
    const session = token === twin ? sessionToken : [{ ...token, name: SESSION_TOKEN }];
    const choice = { name: LAST_ACTIVE, value: userId };
    return { cookies: [...common, ...session, token, choice], userId, active: userId === activeId };
  });
  if (sessionValue && !twin) {
    const asSaved = [...common, ...sessionToken, ...activeToken, ...lastActive];
    if (activeId) offers.unshift({ cookies: asSaved, userId: activeId, active: true });
    // The legacy token does not say whose it is, and the id of the last active account can be stale.
    offers.push({ cookies: [...common, ...sessionToken], userId: undefined, active: false });
  }
  return offers.sort((left, right) => Number(right.active) - Number(left.active));
}

function ownerOf({ name }: Cookie): string {
  return name.slice(ACCOUNT_TOKEN.length);
}

function pieceNumber({ name }: Cookie): number {
  return Number(name.slice(SESSION_TOKEN.length + 1));
}
