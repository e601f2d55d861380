import type { JsonObject } from '../../base/json.ts';
import { serviceTime } from '../content/ids.ts';
import { MODES } from '../content/specs.ts';
import { type SimulatedThread, spaceSummary } from '../content/thread.ts';
import { json, type Reply, refusal } from '../exchange.ts';
import { newestFirst } from '../library.ts';
import type { Settings } from '../settings.ts';
import type { Call } from './call.ts';

const DEFAULT_LIMIT = 20;
const PREVIEW_LENGTH = 200;
/** What the service reports for a list of any length. */
const TOTAL_THREADS = 99;

export function listThreads(call: Call): Reply {
  const { method, body } = call.request;
  if (method !== 'POST') return refusal(400, 'BAD_REQUEST');
  let threads = call.library.listing(call.account.name);
  if (body.exclude_asi) threads = threads.filter((thread) => thread.mode !== 'computer');
  if (!body.with_temporary_threads) threads = threads.filter((thread) => !thread.expiresAt);
  return listPage(call, body.ascending ? threads.toReversed() : threads, (thread) =>
    rowOf(thread, call.settings),
  );
}

export function listPinned({ library, account, settings }: Call): Reply {
  const pinned = library.threads.filter(
    (thread) => thread.pinned && thread.account === account.name && thread.gone !== 'ENTRY_DELETED',
  );
  return json(pinned.sort(newestFirst).map((thread) => ({ ...rowOf(thread, settings), is_pinned: true })));
}

export function listPage<Item>(
  { request, settings }: Call,
  items: Item[],
  describe: (item: Item) => JsonObject,
): Reply {
  const { offset = 0, body, query } = request;
  const end = offset + Math.min(Number(body.limit ?? query.limit ?? DEFAULT_LIMIT), settings.listPageCap);
  // The service claims a next page even after the last.
  return json(items.slice(offset, end).map((item) => ({ ...describe(item), has_next_page: true })));
}

export function rowOf(thread: SimulatedThread, { countsTurns, rowTimesDiffer }: Settings): JsonObject {
  const [first] = thread.turns;
  return {
    uuid: thread.uuid,
    slug: thread.slug,
    context_uuid: thread.contextUuid,
    title: thread.title,
    query_str: first?.question,
    answer_preview: first?.preview.slice(0, PREVIEW_LENGTH),
    last_query_datetime: serviceTime(thread.time + (rowTimesDiffer ? thread.rowOffset : 0)),
    query_count: countsTurns ? thread.turns.length : 1,
    mode: 'copilot',
    display_model: MODES[thread.mode].model,
    status: thread.pendingReads > 0 ? 'PENDING' : 'COMPLETED',
    expiry_time: thread.expiresAt ?? null,
    read_write_token: thread.token,
    total_threads: TOTAL_THREADS,
    collection: thread.space ? spaceSummary(thread.space) : null,
  };
}
