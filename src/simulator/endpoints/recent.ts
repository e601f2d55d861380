import type { JsonObject } from '../../base/json.ts';
import { MODES } from '../content/specs.ts';
import type { SimulatedThread } from '../content/thread.ts';
import { json, type Reply } from '../exchange.ts';
import type { Call } from './call.ts';

const DEFAULT_LIMIT = 20;

/** The sidebar's list. It has no pages, leaves out the threads in spaces, and its rows have no time. */
export function listRecent({ library, account, request }: Call): Reply {
  const threads = library.listing(account.name).filter((thread) => !thread.space && !thread.expiresAt);
  return json(threads.slice(0, Number(request.query.limit ?? DEFAULT_LIMIT)).map(recentRowOf));
}

function recentRowOf(thread: SimulatedThread): JsonObject {
  return {
    uuid: thread.uuid,
    title: thread.title,
    link: `/search/${thread.slug}`,
    variant: 'thread',
    unread: false,
    status: thread.pendingReads > 0 ? 'pending' : 'completed',
    context_uuid: thread.contextUuid,
    task_description: null,
    answer_preview: null,
    mode_type: Number(MODES[thread.mode].number),
  };
}
