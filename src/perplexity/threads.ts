import { asObject, asObjects, asString, type JsonObject } from '../base/json.ts';
import { BadReplyError } from '../net/errors.ts';
import type { Visit } from '../net/pace-state.ts';
import { BLOCKS_GAP } from '../net/rules.ts';
import type { Service } from './service.ts';

const PAGE_SIZE = 100;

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
  const seen = new Set<string>();
  let cursor = '';
  do {
    const gap = form === 'blocks' && pages.length === 0 ? { gap: BLOCKS_GAP } : {};
    const call = { path, query: { ...query, ...(cursor && { cursor }) }, visit, ...gap };
    const page = await service.json(call, (json) => checkPage(asObject(json), seen, turnsListed));
    pages.push(page);
    cursor = page.has_next_page === false ? '' : asString(page.next_cursor);
  } while (cursor);
  return pages;
}

function checkPage(page: JsonObject, seen: Set<string>, turnsListed: number): JsonObject {
  const entries = asObjects(page.entries);
  const known = seen.size;
  for (const entry of entries) {
    const id = asString(entry.backend_uuid) || asString(entry.uuid);
    if (id) seen.add(id);
  }
  if (seen.size === 0) throw new BadReplyError('the reply holds no turns');
  if (seen.size === known) throw new BadReplyError('a further page of the thread adds no turn');
  // `has_next_page` alone is not believed: a last page may carry it too.
  const seemsShort = entries.length >= PAGE_SIZE || seen.size < turnsListed;
  if (page.has_next_page === true && !page.next_cursor && seemsShort) {
    throw new BadReplyError('the thread has more pages, but the reply names no next one');
  }
  return page;
}
