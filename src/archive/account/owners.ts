/** Whose a thread is. Gaps, search, the pages of spaces and the backfills all go by this one rule. */
import type { ThreadState } from '../state/thread-state.ts';
import type { Library } from './library.ts';

/** What the archive has of a thread, as far as that tells whose it is. */
export type Holding = Pick<ThreadState, 'account'> & {
  copy?: { via: string | null; folder: string } | undefined;
};

/**
 * A thread belongs to the account that fetched it. An import belongs to the account that lists it, else to
 * the one whose listed threads share its top folder. Undefined when none does.
 */
export function accountFinder(
  libraries: Library[],
  holdings: ReadonlyMap<string, Holding>,
): (uuid: string) => string | undefined {
  const topFolder = (uuid: string) => holdings.get(uuid)?.copy?.folder.split('/', 1)[0];
  const byThread = new Map<string, string>();
  const byFolder = new Map<string | undefined, string>();
  for (const { account, threads, departed = [] } of libraries) {
    for (const { entryUUID } of [...departed, ...threads]) {
      byThread.set(entryUUID, account);
      byFolder.set(topFolder(entryUUID), account);
    }
  }
  byFolder.delete(undefined);
  return (uuid) => {
    const { copy, account } = holdings.get(uuid) ?? {};
    return copy?.via ?? account ?? byThread.get(uuid) ?? byFolder.get(topFolder(uuid));
  };
}
