import type { Cookie, CookieStore } from '../net/route.ts';
import { fingerprint, isBrowserCookie, isSessionToken, isToken, type Offer, overlay } from './cookies.ts';
import { readLogins, type SavedLogin, updateLogins } from './saved-logins.ts';

const MAX_SEEDS = 50;

/**
 * The cookies of the login in use. They live on disk only and are read for each request, so a token that
 * one process has rolled is the token that every other sends next.
 */
export class LoginJar implements CookieStore {
  readonly #folder: string;
  #isInUse: (login: SavedLogin) => boolean = () => false;

  constructor(stateFolder: string) {
    this.#folder = stateFolder;
  }

  get login(): SavedLogin | undefined {
    return readLogins(this.#folder).find(this.#isInUse);
  }

  useSaved(userId: string): void {
    this.#isInUse = ({ owner }) => owner?.id === userId;
  }

  /** Tokens that were imported before may have rolled since, so their saved successors are used unless `afresh`. */
  adopt({ cookies, browser, userAgent }: Offer, { afresh = false } = {}): Promise<void> {
    const seed = fingerprint(cookies.filter(isToken));
    const common = cookies.filter(isBrowserCookie);
    const commonSeed = fingerprint(common);
    this.#isInUse = ({ seeds }) => seeds.includes(seed);
    return updateLogins(this.#folder, (logins) => {
      const known = afresh ? undefined : logins.find(this.#isInUse);
      if (!known) return [{ cookies, seeds: [seed], commonSeed, browser, userAgent }, ...logins];
      if (known.commonSeed !== commonSeed)
        Object.assign(known, { cookies: overlay(known.cookies, common), commonSeed });
      return logins;
    });
  }

  /** Makes the login in use the saved login of the account that a probe has named. */
  async confirm(owner: NonNullable<SavedLogin['owner']>): Promise<void> {
    await this.#change((login, others) => {
      const replaced = others.find((other) => other.owner?.id === owner.id);
      const seeds = [...new Set([...login.seeds, ...(replaced?.seeds ?? [])])].slice(0, MAX_SEEDS);
      return [{ ...login, owner, seeds }, ...others.filter((other) => other !== replaced)];
    });
    this.useSaved(owner.id);
  }

  /** Drops a login that no probe has ever accepted. One that once worked stays: a refusal can pass. */
  discardIfUnproven(): Promise<void> {
    return this.#change((login, others) => (login.owner ? [login, ...others] : others));
  }

  /** Drops an unconfirmed import, unless the service has renewed its token, which only we then have. */
  discardIfUnchanged(): Promise<void> {
    const isUnchanged = ({ owner, seeds, cookies }: SavedLogin) =>
      !owner && seeds.includes(fingerprint(cookies.filter(isToken)));
    return updateLogins(this.#folder, (logins) =>
      logins.filter((login) => !(this.#isInUse(login) && isUnchanged(login))),
    );
  }

  list(): Cookie[] {
    return this.login?.cookies ?? [];
  }

  async update(changed: Cookie[], removed: Cookie[]): Promise<void> {
    if (changed.length + removed.length === 0) return;
    const rollsSession = changed.some(isSessionToken);
    const stays = (cookie: Cookie) =>
      !removed.some(({ name }) => name === cookie.name) &&
      // A token can roll from one piece to several and back.
      !(rollsSession && isSessionToken(cookie));
    await this.#change((login, others) => [
      { ...login, cookies: overlay(login.cookies.filter(stays), changed) },
      ...others,
    ]);
  }

  #change(change: (login: SavedLogin, others: SavedLogin[]) => SavedLogin[]): Promise<void> {
    return updateLogins(this.#folder, (logins) => {
      const login = logins.find(this.#isInUse);
      const others = logins.filter((other) => other !== login);
      return login ? change(login, others) : logins;
    });
  }
}
