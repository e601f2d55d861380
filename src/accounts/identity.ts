/** Ties the names that the user gives to accounts to the users that the service knows. */
import { UsageError } from '../base/errors.ts';
import type { SignedInUser } from '../perplexity/probe.ts';
import type { AccountConfig, Config } from './config.ts';
import { type SavedLogin, savedOwners } from './saved-logins.ts';

export type Identity = Pick<AccountConfig, 'email' | 'userId'>;

interface KnownAccounts {
  config: Config;
  stateFolder: string;
}

/** Whom a name stands for, by the config or else by an earlier login. Undefined when it is still free. */
export function identityOf(name: string, { config, stateFolder }: KnownAccounts): Identity | undefined {
  const configured = config.accounts.get(name);
  if (configured?.email || configured?.userId) return configured;
  const owner = savedOwners(stateFolder).find(({ key }) => key === name);
  return owner && { email: owner.email, userId: owner.id };
}

/** The owner of the saved login that a name stands for; without a name, of the only one. */
export function savedOwnerOf(name: string | undefined, accounts: KnownAccounts): SavedLogin['owner'] {
  const owners = savedOwners(accounts.stateFolder);
  if (name !== undefined) {
    const wanted = identityOf(name, accounts);
    return wanted && owners.find((owner) => isSameUser(wanted, owner));
  }
  if (owners.length <= 1) return owners[0];
  const keys = owners.map(({ key }) => key).sort();
  throw new UsageError(`Several accounts are signed in: ${keys.join(', ')}. Choose one with --account.`);
}

export function isSameUser({ email, userId }: Identity, user: Pick<SignedInUser, 'id' | 'email'>): boolean {
  return email && user.email ? email.toLowerCase() === user.email.toLowerCase() : userId === user.id;
}

/** The name that the user has in the config or from an earlier login. */
export function knownKey(user: SignedInUser, accounts: KnownAccounts): string | undefined {
  const configured = [...accounts.config.accounts].find(([, account]) => isSameUser(account, user));
  if (configured) return configured[0];
  const saved = savedOwners(accounts.stateFolder).find(({ id }) => id === user.id);
  return saved && isAvailable(saved.key, saved, accounts) ? saved.key : undefined;
}

/** The name that the user already has, else a new one from the start of their address. */
export function keyFor(user: SignedInUser, accounts: KnownAccounts): string {
  const known = knownKey(user, accounts);
  if (known !== undefined) return known;
  const name = user.email.split('@')[0] || user.username || `account-${user.id.slice(-8)}`;
  const stem = name.toLowerCase().replace(/[^a-z0-9_-]+/g, '-');
  let key = stem;
  for (let number = 2; !isAvailable(key, user, accounts); number++) key = `${stem}-${number}`;
  return key;
}

function isAvailable(key: string, user: SignedInUser, accounts: KnownAccounts): boolean {
  const holder = identityOf(key, accounts);
  return !holder || isSameUser(holder, user);
}
