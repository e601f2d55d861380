import { asNumber, asObject, asString, type JsonObject } from '../base/json.ts';
import { withoutSignatures } from '../base/signatures.ts';
import { parseInstant } from '../base/time.ts';
import type { OddRow } from './paging.ts';
import { readPage } from './paging.ts';

/** One thread in a listing. */
export interface ListedThread {
  uuid: string;
  contextUuid: string;
  slug: string;
  title: string;
  question: string;
  preview: string;
  /** The time of the last question or rename, with its zone spelled out. Empty if the row has none. */
  lastUpdated: string;
  queryCount: number | undefined;
  status: string;
  mode: string;
  model: string;
  /** When the service will drop a temporary thread. Empty for any other. */
  expiresAt: string;
  /** Only in the listing of a space. */
  author: string;
  space: { uuid: string; title: string; slug: string } | undefined;
}

export function readRows(json: unknown): (ListedThread | OddRow)[] {
  return readPage(json, 'threads', readRow);
}

/** A question or an answer can quote a signed link, and rows are stored and shown as they are read. */
function shown(text: unknown): string {
  return withoutSignatures(asString(text));
}

function readRow(row: JsonObject): ListedThread {
  const { uuid, title, slug } = asObject(row.collection);
  const time = asString(row.last_query_datetime);
  return {
    uuid: asString(row.uuid),
    contextUuid: asString(row.context_uuid),
    slug: asString(row.slug),
    title: shown(row.title),
    question: shown(row.query_str),
    preview: shown(row.answer_preview),
    lastUpdated: /T[\d:.]+$/.test(time) && parseInstant(time) !== undefined ? `${time}Z` : time,
    queryCount: asNumber(row.query_count),
    status: asString(row.status),
    mode: asString(row.mode),
    model: asString(row.display_model),
    expiresAt: asString(row.expiry_time),
    author: asString(row.author_username),
    space: uuid || slug ? { uuid: asString(uuid), title: shown(title), slug: asString(slug) } : undefined,
  };
}
