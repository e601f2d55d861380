import { libraryPath } from '../../archive/account/library.ts';
import { count } from '../../base/text.ts';
import { refreshLibrary } from '../../jobs/sync/refresh-library.ts';
import type { Context } from '../context.ts';
import { withOnlineJob } from '../online.ts';

export async function run(context: Context, { full }: { full?: boolean }): Promise<void> {
  const { library, complete, changed } = await withOnlineJob(context, (job) => refreshLibrary(job, { full }));
  const { account, threads } = library;
  const path = libraryPath(context.archive, account);
  context.print({ account, count: threads.length, changed, complete, path }, () => [
    `${account} has ${count(threads.length, 'thread')}, ${changed} of them new or changed since the last listing.`,
    `Library: ${path}`,
  ]);
}
