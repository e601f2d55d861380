import { type Library, listedAccounts, readIntactLibrary } from '../archive/account/library.ts';
import type { ThreadState } from '../archive/state/thread-state.ts';
import { type OfflineJob, warn } from './job.ts';

/** The libraries of all accounts. A damaged one is left out, with a warning. */
export function readLibraries(job: OfflineJob): Library[] {
  return listedAccounts(job.archive).flatMap(
    (account) => readIntactLibrary(job.archive, account, (message) => warn(job, message)) ?? [],
  );
}

export function listedThreads(libraries: Library[]): Set<string> {
  return new Set(libraries.flatMap(({ threads }) => threads.map((row) => row.entryUUID)));
}

/**
 * Tells whose an archived thread is: the account that fetched it. An import belongs to the account that
 * lists it, else to the one whose listed threads share its author's folder.
 */
export function accountFinder(
  libraries: Library[],
  states: ReadonlyMap<string, ThreadState>,
): (uuid: string) => string | undefined {
  const authorFolder = (uuid: string) => states.get(uuid)?.copy?.folder.split('/', 1)[0];
  const byThread = new Map<string, string>();
  const byAuthor = new Map<string | undefined, string>();
  for (const { account, threads, departed = [] } of libraries) {
    for (const { entryUUID } of [...departed, ...threads]) {
      byThread.set(entryUUID, account);
      byAuthor.set(authorFolder(entryUUID), account);
    }
  }
  byAuthor.delete(undefined);
  return (uuid) =>
    states.get(uuid)?.copy?.via ??
    states.get(uuid)?.account ??
    byThread.get(uuid) ??
    byAuthor.get(authorFolder(uuid));
}
