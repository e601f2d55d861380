/** What the service keeps of a user besides threads. */
import { asObject, asString } from '../../base/json.ts';
import type { Belongings, Note, Task } from '../content/belongings.ts';
import { seededUuid } from '../content/ids.ts';
import { json, type Reply, refusal } from '../exchange.ts';
import type { Call } from './call.ts';
import { spaceWithId } from './spaces.ts';

export const MADE_AT = '2026-08-14T09:30:00';
const DEFAULT_LIMIT = 10;

export function profile(call: Call): Reply {
  const { profile: fields } = belongingsOf(call);
  return json({ has_profile: Boolean(fields), disabled: false, bio: null, use_memory: true, ...fields });
}

/** The connector's secret is sent although the request asks to leave it out. */
export function userSettings(): Reply {
  const connector = { name: 'drive', picker_credentials: { access_token: 'simsecret-connector' } };
  return json({
    default_model: 'pplx_pro',
    time_zone: 'Europe/Vienna',
    disable_training: true,
    subscription_status: 'active',
    query_count: 12,
    connectors: { connectors: [connector] },
  });
}

export function listMemories(call: Call): Reply {
  const { query } = call.request;
  const holder = query.collection_uuid ? spaceWithId(call, query.collection_uuid) : belongingsOf(call);
  if (!holder) return refusal(403, 'COLLECTION_ACCESS_NOT_ALLOWED');
  const { memories = [] } = holder;
  const rows = pageOf(call, memories, query.offset, query.limit).rows.map(({ key, text, category }) => ({
    memory_key: key,
    display_key_pretty: category ?? null,
    display_value: text,
    updated_at: MADE_AT,
    memory_source_conversations: null,
  }));
  return json({
    memories: rows,
    cursor: null,
    total_memory_count: memories.length,
    available_categories: [],
  });
}

/** A note's category is the start of its id. Each has its own cursor, and a request carries only one. */
export function listNotes(call: Call): Reply {
  const { knowledgeAfter, knowledgeFirst } = asObject(call.request.body.variables);
  const [owner, offset] = asString(knowledgeAfter).split(':');
  const { notes = [] } = belongingsOf(call);
  const categoryOf = ({ id }: Note) => id.split('/')[0];
  const knowledgeCategories = [...new Set(notes.map(categoryOf))].map((category) => {
    const all = notes.filter((note) => categoryOf(note) === category);
    const others = { restart: 0, end: all.length, follow: offset }[call.settings.otherNoteCategories];
    const from = owner && owner !== category ? others : offset;
    const { rows, next } = pageOf(call, all, from, knowledgeFirst);
    const pageInfo = { hasNextPage: next !== null, endCursor: next && `${category}:${next}` };
    return { items: { status: 'OK', edges: rows.map(noteEdge), pageInfo } };
  });
  return json({ data: { viewer: { knowledgeContext: { scopeByKind: { knowledgeCategories } } } } });
}

function noteEdge({ id, name, text, linksTo = [], truncated = false }: Note) {
  return {
    node: {
      itemId: id,
      name,
      updatedAt: MADE_AT,
      content: { text, truncated },
      outboundLinks: linksTo.map((targetItemId) => ({ targetItemId })),
    },
  };
}

export function listTasks(call: Call): Reply {
  return json({ tasks: (belongingsOf(call).tasks ?? []).map(taskRow) });
}

export function listSavedPrompts(call: Call): Reply {
  const builtIn = { name: 'summarize', prompt: 'Summarize this page.', preconfigured: true };
  return json({ tasks: [builtIn, ...(belongingsOf(call).prompts ?? [])].map(taskRow) });
}

export function belongingsOf({ library, account }: Call): Belongings {
  return library.belongingsOf(account.name);
}

/** `next` is the cursor of the page after it, or null. */
export function pageOf<Row>({ settings }: Call, all: Row[], from: unknown, limit: unknown) {
  const start = Number(from ?? 0);
  const end = start + Math.min(Number(limit ?? DEFAULT_LIMIT), settings.listPageCap);
  return { rows: all.slice(start, end), next: end < all.length ? String(end) : null };
}

function taskRow({ name, prompt, rrule, preconfigured = false }: Task) {
  return {
    task_id: seededUuid(`task ${name}`),
    task_name: name,
    prompt,
    preconfigured,
    model_preference: 'pplx_pro',
    sources: ['web'],
    created_at: MADE_AT,
    ...(rrule && { schedule: { start_at: '2026-08-21T08:00:00', rrule, tzid: 'Europe/Vienna' } }),
  };
}
