import { libraryPath } from '../../archive/account/library.ts';
import { count } from '../../base/text.ts';
import { refreshLibrary } from '../../jobs/sync/list.ts';
import type { Context } from '../context.ts';

export async function run(context: Context, { full }: { full?: boolean }): Promise<void> {
  const listing = await context.archive.online((job) => refreshLibrary(job, { full }));
  const { library, complete, changed } = listing;
  const { account, threads } = library;
  const path = libraryPath(context.archive.storage, account);
  context.print({ account, count: threads.length, changed, complete, path }, () => [
    `${account} has ${count(threads.length, 'thread')}, ${changed} of them new or changed since the last listing.`,
    `Library: ${path}`,
  ]);
  context.conclude(listing);
}
