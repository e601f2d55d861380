/** Pages, which the service calls articles. */
import { asObject, asObjects, asString, type JsonObject, tryParseJson } from '../base/json.ts';
import { withoutSignatures } from '../base/signatures.ts';
import { BadReplyError } from '../net/errors.ts';
import type { Visit } from '../net/pace-state.ts';
import { checkAllReadable, readListPage } from './part-paging.ts';
import type { Service } from './service.ts';
import { threadIdFromSlug } from './urls.ts';

const LIST_SIZE = 20;
/** What the service answers for a Page that it does not know. */
const UNKNOWN_PAGE = 400;

/** No row has ever been recorded, so nothing in one is confirmed but which Page it is. */
export interface ListedPage {
  uuid: string;
  title: string;
}

/** All sections come in one reply. */
export function fetchPage(service: Service, uuid: string, visit?: Visit): Promise<JsonObject> {
  return service.json({ path: `/rest/article/${encodeURIComponent(uuid)}`, visit }, (json) => {
    const reply = asObject(json);
    const [first] = asObjects(reply.entries);
    if (asString(first?.mode).toLowerCase() !== 'article') throw new BadReplyError('the reply is not a Page');
    return reply;
  });
}

/** It can come as JSON in a string. */
export function readArticleInfo(info: unknown): JsonObject {
  return asObject(typeof info === 'string' ? tryParseJson(info) : info);
}

/** That alone does not show that a Page was deleted. */
export function isUnknownPage(error: unknown): boolean {
  return error instanceof BadReplyError && error.status === UNKNOWN_PAGE;
}

/** Yields each page of the list of the account's Pages. The service may have retired it. */
export async function* listPages(service: Service): AsyncGenerator<ListedPage[]> {
  const seen = new Set<string>();
  let unreadable = 0;
  for (let offset = 0; ; ) {
    const query = { limit: LIST_SIZE, offset, search_term: '' };
    const { rows } = await service.ownList({ path: '/rest/article/list_ask_articles', query }, (json) =>
      readListPage(json, 'entries', idOfRow),
    );
    const fresh = rows.map(readRow).filter(({ uuid }) => uuid && !seen.has(uuid));
    if (fresh.length === 0 && rows.length > 0)
      throw new BadReplyError('the list does not advance from one page to the next');
    for (const { uuid } of fresh) seen.add(uuid);
    unreadable += rows.filter((row) => !idOfRow(row)).length;
    yield fresh;
    if (!(rows[0]?.has_next_page ?? rows.length >= LIST_SIZE)) break;
    offset += rows.length;
  }
  checkAllReadable(unreadable);
}

/** In a row that is shaped like an entry, `uuid` is not the Page's id, so it comes last. */
function idOfRow({ thread_url_slug, slug, backend_uuid, uuid }: JsonObject): string {
  const ids = [thread_url_slug, slug, backend_uuid, uuid].map((name) => threadIdFromSlug(asString(name)));
  return ids.find(Boolean) ?? '';
}

function readRow(row: JsonObject): ListedPage {
  const titles = [readArticleInfo(row.article_info).title, row.title, row.thread_title, row.query_str].map(
    asString,
  );
  return { uuid: idOfRow(row), title: withoutSignatures(titles.find(Boolean) ?? '') };
}
