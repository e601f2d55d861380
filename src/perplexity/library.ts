import { parseInstant } from '../base/time.ts';
import { BadReplyError } from '../net/errors.ts';
import { pagesOf } from './paging.ts';
import { type ListedThread, readRows } from './rows.ts';
import type { Service } from './service.ts';

const PAGE_SIZE = 100;

export interface Listing {
  threads: ListedThread[];
  /** Whether it reached the end of the library, and so shows which threads are no longer there. */
  complete: boolean;
}

export interface ListingOptions {
  /** Stop after a page that ends at or below this time. Without it, list everything. */
  watermark?: number | undefined;
  onProgress?: (listed: number) => void;
  /** The pinned list mostly repeats the main one, so a service that no longer offers it does not stop a run. */
  onPinnedFailure?: (error: BadReplyError) => void;
}

/** The account's threads, newest first. An empty result may also mean that the login is dead. */
export async function listLibrary(
  service: Service,
  { watermark, onProgress, onPinnedFailure }: ListingOptions,
): Promise<Listing> {
  const threads = new Map<string, ListedThread>();
  for await (const page of pagesOf((offset) => fetchLibraryPage(service, offset))) {
    for (const thread of page) threads.set(thread.uuid, thread);
    onProgress?.(threads.size);
    const oldest = parseInstant(page.at(-1)?.lastUpdated);
    if (watermark !== undefined && oldest !== undefined && oldest <= watermark) {
      return { threads: [...threads.values()], complete: false };
    }
  }
  if (threads.size > 0) {
    const pinned = await service
      .json({ path: '/rest/thread/list_pinned_ask_threads', body: {} }, readRows)
      .catch((error) => {
        if (!onPinnedFailure || !(error instanceof BadReplyError)) throw error;
        onPinnedFailure(error);
        return [];
      });
    for (const thread of pinned) if (!threads.has(thread.uuid)) threads.set(thread.uuid, thread);
  }
  return { threads: [...threads.values()], complete: true };
}

export function fetchLibraryPage(service: Service, offset: number): Promise<ListedThread[]> {
  const body = { limit: PAGE_SIZE, offset, ascending: false, search_term: '', exclude_asi: false };
  return service.json({ path: '/rest/thread/list_ask_threads', body }, readRows);
}
