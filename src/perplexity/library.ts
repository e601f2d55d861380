/** The ways to list an account's threads. */

import { parseInstant } from '../base/time.ts';
import { BadReplyError } from '../net/errors.ts';
import type { List } from './paging.ts';
import { collect, OddRow, pagesOf } from './paging.ts';
import type { ListedThread } from './rows.ts';
import { readRows } from './rows.ts';
import type { Service } from './service.ts';
import { isSpaceRefusal, listSpaceThreads } from './space-details.ts';
import { listSpaces } from './spaces.ts';

const PAGE_SIZE = 100;
/** What the web app asks for, which the service cannot well refuse. */
const WEB_APP_PAGE_SIZE = 20;
const BAD_REQUEST_STATUSES = [400, 413, 422];
const RECENT_LIMIT = 1000;

export interface Listing extends List<ListedThread> {
  /** Whether it reached the end of the library, and so shows which threads are no longer there. */
  complete: boolean;
}

export interface ListingOptions {
  /** Stops the listing after a page that ends in such a row. Without it, everything is listed. */
  isKnown?: ((thread: ListedThread) => boolean) | undefined;
  onProgress?: (listed: number) => void;
}

/** The account's threads, newest first. An empty result may also mean that the login is dead. */
export async function listLibrary(
  service: Service,
  { isKnown, onProgress }: ListingOptions,
): Promise<Listing> {
  let stoppedEarly = false;
  const list = await collect(pagesOf(libraryPager(service)), (rows) => {
    onProgress?.(rows.length);
    const last = rows.at(-1);
    stoppedEarly = Boolean(last && isKnown?.(last)) && !endsInAscendingOrder(rows);
    return stoppedEarly;
  });
  return { ...list, complete: !stoppedEarly && !list.error };
}

/** Then the list is not newest first, and a known row says nothing about those below it. */
function endsInAscendingOrder(rows: ListedThread[]): boolean {
  const [previous, last] = rows.slice(-2).map(({ lastUpdated }) => parseInstant(lastUpdated));
  return previous !== undefined && last !== undefined && last > previous;
}

/** The main list can leave a pinned thread out, so these are listed too. */
export function listPinned(service: Service): Promise<List<ListedThread>> {
  return collect([service.ownList({ path: '/rest/thread/list_pinned_ask_threads', body: {} }, readRows)]);
}

/** The sidebar's list. Its rows have no times, and it leaves out the threads in spaces. */
export function listRecent(service: Service): Promise<List<ListedThread>> {
  const query = { exclude_asi: false, limit: RECENT_LIMIT };
  return collect([service.ownList({ path: '/rest/thread/list_recent', query }, readRows)]);
}

/** For when the main list is gone (G6): the sidebar's threads and those of each space, as far as they can be had. */
export async function listByOtherMeans(service: Service): Promise<ListedThread[]> {
  const threads = (await listRecent(service)).rows;
  for (const { uuid, title, slug } of (await listSpaces(service)).rows) {
    const { rows, error } = await listSpaceThreads(service, slug, { onlyOwn: true });
    threads.push(...rows.map((row) => ({ ...row, space: { uuid, title, slug } })));
    if (error && !isSpaceRefusal(error)) break;
  }
  return threads;
}

/** Fetches the page at an offset. Once the service has refused our page size, it uses the web app's (G6). */
export function libraryPager(service: Service) {
  let limit = PAGE_SIZE;
  return async function fetchPage(offset: number): Promise<(ListedThread | OddRow)[]> {
    const everyKind = { search_term: '', exclude_asi: false, with_temporary_threads: true };
    const call = {
      path: '/rest/thread/list_ask_threads',
      body: { limit, offset, ascending: false, ...everyKind },
    };
    try {
      return await service.ownList(call, offset === 0 ? readDatedRows : readRows);
    } catch (error) {
      const isBadRequest = error instanceof BadReplyError && BAD_REQUEST_STATUSES.includes(error.status ?? 0);
      if (!isBadRequest || offset > 0 || limit === WEB_APP_PAGE_SIZE) throw error;
      limit = WEB_APP_PAGE_SIZE;
      return fetchPage(offset);
    }
  };
}

/** Without the times, every later listing would look unchanged and no follow-up would be fetched. */
function readDatedRows(json: unknown): (ListedThread | OddRow)[] {
  const rows = readRows(json);
  const isDated = (row: ListedThread | OddRow) =>
    !(row instanceof OddRow) && parseInstant(row.lastUpdated) !== undefined;
  if (rows.length === 0 || rows.some(isDated)) return rows;
  throw new BadReplyError(
    'Perplexity has changed its list: no thread has a time in last_query_datetime, so follow-ups would be missed. ' +
      'Update pplx-export, or report this with the output of `pplx-export doctor --json`',
  );
}
