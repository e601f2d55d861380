import { PplxError } from '../base/errors.ts';
import type { Config } from './config.ts';

export interface Account {
  key: string;
  displayName: string | undefined;
  email: string | undefined;
  userId: string;
}

/** The account that the user asked for; undefined means whoever is signed in. */
export function namedAccount(
  { accounts, defaultAccount, path }: Config,
  flag: string | undefined,
): string | undefined {
  const known = [...accounts.keys()];
  if (flag !== undefined && known.length > 0 && !accounts.has(flag)) {
    throw new PplxError(`${path} has no account "${flag}". It has: ${known.join(', ')}.`);
  }
  return flag ?? defaultAccount ?? (known.length === 1 ? known[0] : undefined);
}
