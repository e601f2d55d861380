import { asObject, asObjects, asString, type JsonObject } from '../base/json.ts';
import { BadReplyError } from '../net/errors.ts';
import type { Visit } from '../net/pace-state.ts';
import { BLOCKS_GAP } from '../net/rules.ts';
import type { Service } from './service.ts';

const PAGE_SIZE = 100;
/** What the web app asks for, and so the likeliest limit if the service has a lower one than ours. */
const WEB_APP_PAGE_SIZE = 20;

const SCHEMATIZED = {
  with_schematized_response: true,
  with_parent_info: true,
  supported_block_use_cases: [
    'workflow_steps',
    'unified_assets',
    'asset_diff_assets',
    'write_delta',
    'bash_delta',
    'run_subagent_delta',
    'background_agents',
    'markdown',
  ],
};

/** The service has two replies for a thread, and neither contains the other. */
export type ReplyForm = 'plain' | 'blocks';

/** Every page of a thread, oldest first, or an error: never a part of it. */
export async function fetchThreadPages(
  service: Service,
  uuid: string,
  form: ReplyForm,
  visit?: Visit,
  turnsListed = 0,
): Promise<JsonObject[]> {
  const path = `/rest/thread/${encodeURIComponent(uuid)}`;
  const query = { limit: PAGE_SIZE, offset: 0, from_first: true, ...(form === 'blocks' && SCHEMATIZED) };
  const pages: JsonObject[] = [];
  let cursor = '';
  do {
    const gap = form === 'blocks' && pages.length === 0 ? { gap: BLOCKS_GAP } : {};
    const call = { path, query: { ...query, ...(cursor && { cursor }) }, visit, ...gap };
    const page = await service.json(call, (json) => checkPage(asObject(json), pages, turnsListed));
    pages.push(page);
    cursor = isLast(page, pages.length) ? '' : asString(page.next_cursor);
  } while (cursor);
  return pages;
}

/** A cursor can lead to a page with no entries. That ends the thread, whatever the page says of a next one. */
function isLast(page: JsonObject, number: number): boolean {
  const isEmpty = number > 1 && Array.isArray(page.entries) && page.entries.length === 0;
  return isEmpty || page.has_next_page === false;
}

function checkPage(page: JsonObject, earlier: JsonObject[], turnsListed: number): JsonObject {
  const pages = [...earlier, page];
  const entries = asObjects(page.entries);
  const [known, seen] = [entryIdsIn(earlier), entryIdsIn(pages)];
  if (seen.size === 0 && !entryId(page.first_entry)) throw new BadReplyError('the reply holds no turns');

  // The last page may hold nothing, or only a repeat of the entry before it.
  const isBareEnd = isLast(page, pages.length) && Array.isArray(page.entries) && entries.length <= 1;
  if (earlier.length > 0 && seen.size === known.size && !isBareEnd)
    throw new BadReplyError('a further page of the thread adds no turn');

  const latestId = entryId(pages[0]?.latest_entry);
  const lacksLatest = latestId !== '' && !seen.has(latestId);
  if (lacksLatest && earlier.length > 0 && entries.length === 0)
    throw new BadReplyError('the pages of the thread end before its latest turn');
  // `has_next_page` alone is not trusted: a last page may carry it too.
  const isFull = entries.length >= PAGE_SIZE || entries.length === WEB_APP_PAGE_SIZE;
  const seemsShort = isFull || seen.size < turnsListed || lacksLatest;
  if (page.has_next_page === true && !page.next_cursor && !isBareEnd && seemsShort) {
    throw new BadReplyError('the thread has more pages, but the reply names no next one');
  }
  return page;
}

function entryIdsIn(pages: JsonObject[]): Set<string> {
  return new Set(pages.flatMap(({ entries }) => asObjects(entries).map(entryId)).filter(Boolean));
}

function entryId(entry: unknown): string {
  const { backend_uuid: backendId, uuid } = asObject(entry);
  return asString(backendId) || asString(uuid);
}
