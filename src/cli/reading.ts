/** What the commands that read the archive through its index share. */
import { oneLine } from '../base/text.ts';
import { formatInstant } from '../base/time.ts';
import type { IndexJob, ThreadSummary } from '../search/model.ts';
import { SearchIndex } from '../search/search-index.ts';
import type { Context } from './context.ts';

/** `--account` confines the index, and with it all that is read through it. */
export function indexJob({ offlineJob, flags }: Context): IndexJob {
  return { ...offlineJob, account: flags.account };
}

export async function readIndex<T>(context: Context, queries: (index: SearchIndex) => T): Promise<T> {
  const index = new SearchIndex(indexJob(context), context.folders.cache);
  try {
    return await index.read(() => queries(index));
  } finally {
    index.close();
  }
}

/** In UTC, like `--since`, `--until` and the names of the folders. */
export function dateOf({ updatedAt }: ThreadSummary): string {
  return updatedAt === undefined ? 'no date' : formatInstant(updatedAt).slice(0, 10);
}

export function titleOf({ title }: ThreadSummary): string {
  return oneLine(title, 100) || 'Untitled';
}
