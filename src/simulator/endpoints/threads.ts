import { asArray, asString } from '../../base/json.ts';
import type { Turn } from '../content/specs.ts';
import type { SimulatedThread } from '../content/thread.ts';
import { json, type Reply, refusal } from '../exchange.ts';
import { type Call, jsonWithLinks } from './call.ts';

const DEFAULT_LIMIT = 10;
const CENTS_PER_TURN = 12.5;
/** Holds characters that do not survive in a query unless the client encodes them. */
const CURSOR = /^page=(\d+)&\+at\/(\d+)$/;

/** The page's number and how many turns lie before it. A garbled cursor starts over. */
export function readCursor(cursor = ''): { page: number; position: number } {
  const [, page = 1, position = 0] = CURSOR.exec(cursor) ?? [];
  return { page: Number(page), position: Number(position) };
}

export function readThread(call: Call): Reply {
  const thread = call.library.get(call.id);
  if (!thread || thread.mode === 'page') return refusal(404, 'NOT_FOUND');
  if (
    ![thread.account, thread.space?.account, ...(thread.space?.members ?? [])].includes(call.account.name)
  ) {
    return refusal(403, 'VIEW_THREAD_NOT_ALLOWED');
  }
  if (thread.gone) return refusal(400, thread.gone);
  if (thread.missingReads > 0) {
    thread.missingReads--;
    return refusal(404, 'NOT_FOUND');
  }
  const page = threadPage(call, thread.standIn ?? thread);
  if (thread.pendingReads > 0 && !page.has_next_page) thread.pendingReads--;
  return jsonWithLinks(call, thread, page);
}

function threadPage({ request, settings }: Call, thread: SimulatedThread) {
  const { cursor, limit, from_first: fromFirst } = request.query;
  const { page, position } = readCursor(cursor);
  const size = Math.min(Number(limit ?? DEFAULT_LIMIT), settings.threadPageCap);
  const end = position + size;
  const turns =
    fromFirst === 'true'
      ? thread.turns.slice(position, end)
      : thread.turns.toReversed().slice(position, end).reverse();
  const hasMoreTurns = end < thread.turns.length;
  const leadsToEmptyPage =
    settings.endsOnEmptyPage && turns.length > 0 && (turns.length === size || page > 1);
  const hasNextPage = hasMoreTurns || leadsToEmptyPage;
  // The next page repeats this one's last entry.
  const nextPosition = hasMoreTurns && size > 1 ? end - 1 : end;
  const form = request.kind === 'blocks' || settings.plainIsBlocks ? 'schematized' : 'plain';
  const entryIf = (flag: string, chosen: Turn[]) =>
    request.query[flag] === 'true' ? thread.reply(form, chosen).entries[0] : null;
  return {
    status: 'success',
    ...thread.reply(form, turns),
    first_entry: entryIf('with_first_entry', thread.turns.slice(0, 1)),
    latest_entry: entryIf('with_latest_entry', thread.turns.slice(-1)),
    ...(page > 1 && { thread_metadata: { title: '', mode: null, thread_status: null } }),
    has_next_page: hasNextPage,
    next_cursor: hasNextPage ? `page=${page + 1}&+at/${nextPosition}` : null,
  };
}

export function markViewed(call: Call): Reply {
  return json({ status: namedThreads(call) ? 'success' : 'failed' });
}

export function creditUsage({ request, library, account }: Call): Reply {
  const thread = library.getByContext(request.query.thread_id ?? '');
  if (thread?.account !== account.name) return refusal(403, 'thread_usage_forbidden');
  const cents = thread.turns.length * CENTS_PER_TURN;
  return json({ usage_cents: cents, meter_usage: [{ meter_type: 'asi_token_usage', cost_cents: cents }] });
}

/** The threads of `context_uuids`, provided that all are the caller's. */
export function namedThreads({ request, library, account }: Call): SimulatedThread[] | undefined {
  const threads = asArray(request.body.context_uuids).map((id) => library.getByContext(asString(id)));
  const own = threads.filter((thread): thread is SimulatedThread => thread?.account === account.name);
  return own.length > 0 && own.length === threads.length ? own : undefined;
}
