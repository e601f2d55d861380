/** What the service knows about the user, and what they have set up. Each yields the replies that are to be stored. */
import { asArray, asObject, asObjects, asString, isObject, type JsonObject } from '../base/json.ts';
import { count } from '../base/text.ts';
import { BadReplyError } from '../net/errors.ts';
import { byCursor, byOffset, checkAllReadable, type ListPage, readListPage } from './part-paging.ts';
import type { Service } from './service.ts';

type Replies = AsyncGenerator<JsonObject>;

const MEMORIES_PER_PAGE = 200;
const NOTES_PER_PAGE = 200;
/** It changes when the web app does, and the service then answers `PersistedQueryNotFound`. */
const NOTES_QUERY_HASH = '2884580667156294c2dfab80de32b737ef7bdf1d2c765a1f37e45e0207afcc50';
/** The reply can hold the secrets of connectors, so nothing but these is taken from it. */
const CHOSEN_SETTINGS = [
  'default_model',
  'default_image_generation_model',
  'default_video_generation_model',
  'time_zone',
  'disable_training',
  'subscription_status',
  'subscription_tier',
];

export async function* fetchProfile(service: Service): Replies {
  yield service.ownList({ path: '/rest/user/get_user_ai_profile' }, (json) => {
    if (isObject(json) && ('has_profile' in json || 'bio' in json)) return json;
    throw new BadReplyError('the reply is not a profile');
  });
}

export async function* fetchSettings(service: Service): Replies {
  const call = { path: '/rest/user/settings', query: { skip_connector_picker_credentials: true } };
  yield service.ownList(call, (json) => {
    const chosen = Object.entries(asObject(json)).filter(
      ([key, value]) => CHOSEN_SETTINGS.includes(key) && typeof value !== 'object',
    );
    if (chosen.length === 0) throw new BadReplyError('the reply has none of the known settings');
    return Object.fromEntries(chosen);
  });
}

/** The account's, or those that it has in one space. */
export function fetchMemories(service: Service, spaceUuid?: string): Replies {
  const query = { limit: MEMORIES_PER_PAGE, ...(spaceUuid && { collection_uuid: spaceUuid }) };
  const read = (json: unknown) =>
    readListPage(json, 'memories', (row) => typeof row.display_value === 'string');
  return byOffset(
    (offset) => service.ownList({ path: '/rest/memories/list', query: { ...query, offset } }, read),
    { limit: MEMORIES_PER_PAGE, totalKey: 'total_memory_count' },
  );
}

/** The longer, linked notes, which the service calls Brain. */
export async function* fetchNotes(service: Service): Replies {
  const cut = new Set<unknown>();
  let isIncomplete = false;
  for await (const reply of notePages(service)) {
    yield reply;
    isIncomplete ||= asArray(reply.errors).length > 0;
    isIncomplete ||= [...noteLists(reply).values()].some(({ status = 'OK' }) => status !== 'OK');
    for (const { itemId } of notesIn(reply).filter(isCutNote)) cut.add(itemId);
  }
  if (isIncomplete) throw new BadReplyError('the service says that the list is incomplete');
  if (cut.size > 0) throw new BadReplyError(`only the start of ${count(cut.size, 'note')} came`);
}

/**
 * Each category has its own cursor, and a request carries only one. What the others make of it is not known, so
 * each is followed to its end by itself. No cursor is sent twice.
 */
async function* notePages(service: Service): Replies {
  const ask = (cursor?: string) =>
    service.ownList({ path: '/rest/perplexity_ask/graphql', body: notesQuery(cursor) }, readNotesReply);
  const first = await ask();
  yield first;
  const replies = new Map<string | undefined, JsonObject>([[undefined, first]]);
  const yielded = new Set([first]);
  for (const category of noteLists(first).keys()) {
    const fetchPage = async (cursor: string | undefined): Promise<ListPage> => {
      const reply = replies.get(cursor) ?? (await ask(cursor));
      replies.set(cursor, reply);
      return { reply, rows: nodesOf(noteLists(reply).get(category) ?? {}) };
    };
    for await (const reply of byCursor(fetchPage, (reply) => nextNotesCursor(reply, category))) {
      if (!yielded.has(reply)) yield reply;
      yielded.add(reply);
    }
  }
}

export function notesIn(reply: JsonObject): JsonObject[] {
  return [...noteLists(reply).values()].flatMap(nodesOf);
}

export function isCutNote({ content }: JsonObject): boolean {
  return typeof asObject(content).text !== 'string' || asObject(content).truncated === true;
}

/** Scheduled tasks and price alerts. */
export function fetchTasks(service: Service): Replies {
  return fetchTaskList(service, '/rest/tasks/', { enrichments: 'space' });
}

export function fetchSavedPrompts(service: Service): Replies {
  return fetchTaskList(service, '/rest/tasks/shortcuts/mentions', { order_by: 'created_at' });
}

async function* fetchTaskList(service: Service, path: string, query: Record<string, string>): Replies {
  const isTask = (row: JsonObject) => row.task_name || row.prompt || row.event_subscription;
  const page = await service.ownList({ path, query }, (json) => readListPage(json, 'tasks', isTask));
  yield page.reply;
  checkAllReadable(page.unreadable ?? 0);
}

function notesQuery(cursor: string | undefined) {
  return {
    operationName: 'KnowledgeContextKnowledgeRelayQuery',
    variables: {
      knowledgeFirst: NOTES_PER_PAGE,
      knowledgeAfter: cursor ?? null,
      includeKnowledgePage: true,
      // Memories are a part of their own, which the user may have left out.
      memoriesFirst: null,
      memoriesAfter: null,
      includeMemoriesPage: false,
      includeContent: true,
      includeOutboundLinks: true,
    },
    extensions: { persistedQuery: { version: 1, sha256Hash: NOTES_QUERY_HASH } },
  };
}

function readNotesReply(json: unknown): JsonObject {
  const reply = asObject(json);
  const hasLists =
    Array.isArray(scopeOf(reply).knowledgeCategories) &&
    [...noteLists(reply).values()].every(({ edges }) => Array.isArray(edges));
  if (hasLists && notesIn(reply).every(({ itemId }) => asString(itemId))) return reply;
  throw new BadReplyError('the reply is not a list of notes');
}

function nextNotesCursor(reply: JsonObject, category: string): string | undefined {
  const list = noteLists(reply).get(category);
  if (!list) throw new BadReplyError('a category broke off before its end');
  const { hasNextPage, endCursor } = asObject(list.pageInfo);
  return hasNextPage ? asString(endCursor) : undefined;
}

/** By category. Which field names one is not known, so it goes by all its texts, and among equals by its place. */
function noteLists(reply: JsonObject): Map<string, JsonObject> {
  const lists = new Map<string, JsonObject>();
  for (const category of asObjects(scopeOf(reply).knowledgeCategories)) {
    let key = JSON.stringify(Object.values(category).filter((value) => typeof value === 'string'));
    while (lists.has(key)) key += '+';
    lists.set(key, asObject(category.items));
  }
  return lists;
}

function nodesOf({ edges }: JsonObject): JsonObject[] {
  return asObjects(edges).map(({ node }) => asObject(node));
}

function scopeOf({ data }: JsonObject): JsonObject {
  return asObject(asObject(asObject(asObject(data).viewer).knowledgeContext).scopeByKind);
}
