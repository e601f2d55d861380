/** What `search` and `list` show of each thread. */
import { oneLine } from '../base/text.ts';
import { formatInstant } from '../base/time.ts';
import type { ThreadSummary } from '../search/model.ts';

/** In UTC, like `--since`, `--until` and the names of the folders. */
export function dateOf({ updatedAt }: ThreadSummary): string {
  return updatedAt === undefined ? 'no date' : formatInstant(updatedAt).slice(0, 10);
}

export function titleOf({ title }: ThreadSummary): string {
  return oneLine(title, 100) || 'Untitled';
}
