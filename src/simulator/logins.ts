import type { IncomingHttpHeaders } from 'node:http';
import { DAY } from '../base/time.ts';
import { seededUuid } from './content/ids.ts';
import type { Settings } from './settings.ts';

const LEGACY = '__Secure-next-auth.session-token';
const PER_ACCOUNT = '__Secure-pplx.session.';
const LAST_ACTIVE = '__Host-pplx-last-active-account';
const LOGIN_LIFETIME = 30 * DAY;
/** The id that the sample archive of the Python tool has for her. */
const ALICE_ID = '00000000-0000-4000-8000-0000000a11ce';

export interface Account {
  name: string;
  id: string;
  email: string;
  /** When the login ends. The probe reports it, and past it every token is dead. */
  expires: number;
  /** Tokens are numbered, and those below `oldestToken` are dead. */
  newestToken: number;
  oldestToken: number;
}

export interface Cookie {
  name: string;
  value: string;
  expires: number;
}

type CookieKind = 'legacy' | 'pieces' | 'per-account' | 'last-active';

/** The accounts, and the cookies that prove a login to one. */
export class Logins {
  readonly accounts: Account[] = [];

  constructor(private readonly settings: Settings) {}

  add(name: string, details: Partial<Pick<Account, 'id' | 'email' | 'expires'>> = {}): Account {
    const id = name === 'alice' ? ALICE_ID : seededUuid(`account ${name}`);
    const usual = { id, email: `${name}@example.com`, expires: Date.now() + LOGIN_LIFETIME };
    const account = { name, ...usual, newestToken: 0, oldestToken: 0, ...details };
    this.accounts.push(account);
    return account;
  }

  get(name: string): Account {
    const account = this.accounts.find((candidate) => candidate.name === name);
    if (!account) throw new RangeError(`The simulator has no account "${name}"`);
    return account;
  }

  /** The cookies of a fresh login. By default it has only the one that a login of today is sure to have. */
  signIn(name: string, kinds: CookieKind[] = ['per-account']): Cookie[] {
    const account = this.get(name);
    if (account.expires <= Date.now()) account.expires = Date.now() + LOGIN_LIFETIME;
    const token = tokenOf(account, ++account.newestToken);
    const half = Math.floor(token.length / 2);
    const values: Record<CookieKind, Record<string, string>> = {
      legacy: { [LEGACY]: token },
      pieces: { [`${LEGACY}.0`]: token.slice(0, half), [`${LEGACY}.1`]: token.slice(half) },
      'per-account': { [PER_ACCOUNT + account.id]: token },
      'last-active': { [LAST_ACTIVE]: account.id },
    };
    const pairs = kinds.flatMap((kind) => Object.entries(values[kind]));
    return pairs.map(([cookieName, value]) => ({ name: cookieName, value, expires: account.expires }));
  }

  /** Ends every login that the account has now. */
  expire(name: string): void {
    const account = this.get(name);
    account.oldestToken = account.newestToken + 1;
  }

  /** Whose login the request carries. */
  identify(headers: IncomingHttpHeaders): Account | undefined {
    const cookies = parseCookies(headers);
    const { loginCookie } = this.settings;
    const legacy = loginCookie === 'per-account' ? undefined : this.#ownerOf(legacyToken(cookies));
    if (loginCookie === 'legacy') return legacy;
    const signedIn = this.accounts.filter(
      (account) => this.#ownerOf(cookies.get(PER_ACCOUNT + account.id)) === account,
    );
    const lastActive = cookies.get(LAST_ACTIVE) ?? '';
    const named = signedIn.find(({ id }) => id === headers['x-pplx-account']);
    return signedIn.find(({ id }) => lastActive.includes(id)) ?? legacy ?? named ?? signedIn[0];
  }

  /** Whether the probe knows this login only when the request names its account. */
  mustBeNamed(account: Account, headers: IncomingHttpHeaders): boolean {
    const isPerAccount = parseCookies(headers).has(PER_ACCOUNT + account.id);
    return { 'per-account': isPerAccount, always: true, never: false }[this.settings.probeNeedsAccount];
  }

  /** New values for those of the account's login cookies that the request carried. */
  roll(account: Account, headers: IncomingHttpHeaders): Cookie[] {
    if (!this.settings.rollCookies) return [];
    const cookies = parseCookies(headers);
    const kinds: CookieKind[] = cookies.has(PER_ACCOUNT + account.id) ? ['per-account'] : [];
    if (this.#ownerOf(legacyToken(cookies)) === account)
      kinds.push(cookies.has(LEGACY) ? 'legacy' : 'pieces');
    if (this.settings.oldCookiesDie) this.expire(account.name);
    return this.signIn(account.name, kinds);
  }

  #ownerOf(token: string | undefined): Account | undefined {
    const number = Number(token?.split('.')[1]);
    return this.accounts.find(
      (account) =>
        number >= account.oldestToken && account.expires > Date.now() && token === tokenOf(account, number),
    );
  }
}

export function setCookieHeader({ name, value, expires }: Cookie): string {
  return `${name}=${value}; Path=/; Expires=${new Date(expires).toUTCString()}; HttpOnly; Secure; SameSite=Lax`;
}

/** All tokens begin alike, so that a leak of any is found by one search. */
function tokenOf(account: Account, number: number): string {
  return `simsecret-login.${number}.${seededUuid(`${account.id} ${number}`)}`;
}

function legacyToken(cookies: Map<string, string>): string {
  const pieces: string[] = [];
  for (const [name, value] of cookies) {
    if (name.startsWith(`${LEGACY}.`)) pieces[Number(name.slice(LEGACY.length + 1))] = value;
  }
  return cookies.get(LEGACY) ?? pieces.join('');
}

function parseCookies({ cookie = '' }: IncomingHttpHeaders): Map<string, string> {
  return new Map(
    [...cookie.matchAll(/([^=;\s]+)=([^;]*)/g)].map(([, name = '', value = '']) => [name, value]),
  );
}
