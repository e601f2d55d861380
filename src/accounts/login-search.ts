import { SignInError } from '../base/errors.ts';
import { inform } from '../base/events.ts';
import { oneLine } from '../base/text.ts';
import type { SignedInUser } from '../perplexity/probe.ts';
import type { Connection } from './connection.ts';
import { ACCOUNT_TOKEN, type Offer } from './cookies.ts';
import { type Identity, identityOf, isSameUser, keyFor, knownKey, savedOwnerOf } from './identity.ts';
import { savedOwners } from './saved-logins.ts';
import { browserSources, type Source } from './sources.ts';
import { type TabLogin, tabSignInError } from './tab-login.ts';

const EXPIRED = 'has expired or was signed out';
/** The service may refuse a good login when the probe cannot name its user. */
const OR_INCOMPLETE = `, or it needs the cookie ${ACCOUNT_TOKEN}<user id>, which is missing`;

export interface SignedIn {
  key: string;
  user: SignedInUser;
  probed: boolean;
}

/** Finds the login of one account, and leaves the connection using it. */
export class LoginSearch {
  readonly #wanted: Identity | undefined;
  /** Why the last login that was tried would not do. */
  #lastProblem: string | undefined;

  /** Without a name, the account is whoever is signed in. */
  constructor(
    private readonly connection: Connection,
    private readonly name: string | undefined,
  ) {
    this.#wanted = name === undefined ? undefined : identityOf(name, connection.options);
  }

  async run(source: Source | undefined): Promise<SignedIn> {
    if (this.connection.tabLogin) return this.#askBrowser(this.connection.tabLogin);
    const found = await (source ? this.#search(source, this.#wanted) : this.#searchThisMachine());
    if (found) return found;
    const whose = this.name === undefined ? '' : ` of ${this.name}`;
    throw new SignInError(
      this.#lastProblem ?? `There is no saved login${whose}, and none was found in a browser.`,
    );
  }

  /** Always a probe, since only the service can say whom the browser has signed in. */
  async #askBrowser(login: TabLogin): Promise<SignedIn> {
    const user = await login.findUser(this.connection.service, this.#wanted?.userId);
    if (!user)
      throw tabSignInError(
        'Your browser is not signed in to Perplexity. If it is, open Perplexity there once.',
      );
    const found = await this.#ifWanted(user, 'The login in your browser');
    if (found) return found;
    throw tabSignInError(this.#lastProblem ?? '');
  }

  async #searchThisMachine(): Promise<SignedIn | undefined> {
    const { jar, options } = this.connection;
    const owner = savedOwnerOf(this.name, options);
    if (owner) {
      if (options.skipAuthCheck) {
        jar.useSaved(owner.id);
        return this.#unprobed(owner);
      }
      const user = await this.connection.probeSaved(owner.id);
      const found = await this.#ifWanted(user, `The saved login of ${owner.key}`);
      if (found || !jar.login?.browser) return found;
    }
    const wanted = this.#wanted ?? (owner && { email: owner.email, userId: owner.id });
    for await (const source of browserSources(options, owner && jar.login?.browser)) {
      const found = await this.#search(source, wanted, { chosen: false });
      if (!found) continue;
      inform(options, `Using the login found in ${source.label}.`);
      return found;
    }
    return undefined;
  }

  async #search({ label, offers }: Source, wanted: Identity | undefined, { chosen = true } = {}) {
    const subject = `The login in ${label}`;
    const likely = likelyOffers(offers, wanted ? wanted.userId : this.#accountInUse(offers));
    let isSomeoneElses = false;
    for (const offer of likely) {
      const assumed = this.connection.options.skipAuthCheck
        ? await this.#withoutProbe(offer, wanted, chosen)
        : undefined;
      if (assumed) return assumed;
      const user = await this.connection.probeCandidate(offer);
      if (!user) continue;
      const found = await this.#ifWanted(user, subject, wanted, chosen);
      if (found) return found;
      isSomeoneElses = true;
    }
    const isNameless = likely.every(({ userId }) => userId === undefined);
    if (!isSomeoneElses) this.#lastProblem = `${subject} ${EXPIRED}${isNameless ? OR_INCOMPLETE : ''}.`;
    return undefined;
  }

  /** The active account, if it was used here before. When its login dies, no other account may take its place. */
  #accountInUse(offers: Offer[]): string | undefined {
    const activeId = offers.find(({ active }) => active)?.userId;
    return savedOwners(this.connection.options.stateFolder).find(({ id }) => id === activeId)?.id;
  }

  /** `--skip-auth-check` takes a login unprobed if its user's id and name are known and match (A1). */
  async #withoutProbe(
    offer: Offer,
    wanted: Identity | undefined,
    chosen: boolean,
  ): Promise<SignedIn | undefined> {
    const { jar, options } = this.connection;
    await jar.adopt(offer);
    const id = offer.userId ?? wanted?.userId;
    const user = jar.login?.owner ?? (id ? { id, email: '', username: '', expiresAt: undefined } : undefined);
    if (!user || !this.#accepts(user, wanted, chosen)) return undefined;
    // A name made up from the id would give the user a second library once a probe has told their address.
    const isNamed = this.name !== undefined || knownKey(user, options) !== undefined;
    return isNamed ? this.#unprobed(user) : undefined;
  }

  #unprobed(user: SignedInUser): SignedIn {
    return { key: this.name ?? keyFor(user, this.connection.options), user, probed: false };
  }

  async #ifWanted(user: SignedInUser | undefined, subject: string, wanted = this.#wanted, chosen = true) {
    if (!user) {
      this.#lastProblem = `${subject} ${EXPIRED}.`;
      return undefined;
    }
    const accepted = this.#accepts(user, wanted, chosen);
    const key = (accepted ? this.name : undefined) ?? keyFor(user, this.connection.options);
    // Someone else's login is saved too, under their name: the probe has rolled its token.
    await this.connection.remember({ ...user, key });
    if (accepted) return { key, user, probed: true };
    const expected = [this.name, wanted?.email && `<${wanted.email}>`].filter(Boolean).join(' ');
    this.#lastProblem = `${subject} belongs to ${oneLine(user.email || key)}, not to the account ${expected}.`;
    return undefined;
  }

  /** An account name with no user yet may take a login that the user named, not one found by search. */
  #accepts(user: SignedInUser, wanted: Identity | undefined, chosen: boolean): boolean {
    if (wanted) return isSameUser(wanted, user);
    const names = [undefined, user.username, keyFor(user, this.connection.options)];
    return chosen || names.includes(this.name);
  }
}

/** Each try costs a request, so only those that can be the wanted account are made. */
function likelyOffers(offers: Offer[], wantedId: string | undefined): Offer[] {
  if (!wantedId) return offers;
  const own = offers.filter(({ userId }) => userId === wantedId);
  const nameless = offers.filter(({ userId }) => userId === undefined);
  const asOwn = nameless.map((offer) => ({ ...offer, userId: wantedId }));
  // The last tries find out whose login it is instead, and suit a config whose id is wrong.
  return [...own, ...asOwn, ...(own.length > 0 ? nameless : offers)];
}
