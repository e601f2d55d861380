/** Whose threads go where. */
import type { Config } from '../accounts/config.ts';
import { readSyncRecord } from '../archive/account/sync-record.ts';
import { SignInError } from '../base/errors.ts';
import type { OnlineJob } from './job.ts';

/** Names a thread's top folder after its author, else after `fallback`; a configured display name replaces either. */
export function ownerNamer(config: Config, fallback: string): (author: string | undefined) => string {
  return (author) => {
    const name = author || fallback;
    return config.accounts.get(name)?.displayName ?? name;
  };
}

/** One account's threads are never filed under another's name. */
export function checkOwner({ archive, session: { account } }: OnlineJob): void {
  const owner = readSyncRecord(archive, account.key).user_id;
  if (owner && owner !== account.userId) {
    throw new SignInError(
      `In this archive "${account.key}" is another Perplexity user than the one who is signed in.`,
    );
  }
}
