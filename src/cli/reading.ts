/** What `search`, `list` and `show` share. */
import { oneLine } from '../base/text.ts';
import { formatInstant } from '../base/time.ts';
import type { ThreadSummary } from '../search/model.ts';
import { SearchIndex } from '../search/search-index.ts';
import type { Context } from './context.ts';

export async function readIndex<T>(context: Context, queries: (index: SearchIndex) => T): Promise<T> {
  const index = new SearchIndex(context.offlineJob, context.folders.cache);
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
