/** Recognises threads in the files that other exporters save. */
import { asObjects, asString, isObject, type JsonObject } from '../../base/json.ts';
import { threadIdFromSlug } from '../../perplexity/urls.ts';
import { entryId, isContainedIn, joinPages, type RawReply, type RawThread, toRawReply } from './replies.ts';

/** The key that marks a file of `doctor --sample`. It holds the version that wrote the file. */
export const SAMPLE_MARK = 'pplx_export_sample';

/** The replies in such a file; undefined for any other record, and for a sample without a turn. */
export function threadInSample(record: JsonObject): RawThread | undefined {
  if (!(SAMPLE_MARK in record)) return undefined;
  const [plain, blocks] = [toRawReply(record.plain), toRawReply(record.blocks)];
  return plain || blocks ? { plain, blocks } : undefined;
}

/** The threads in one parsed file: a reply, `{entries}`, an array of entries or an array of replies. */
export function threadsInExport(value: unknown): RawReply[] {
  const records = isObject(value) ? [value] : asObjects(value);
  const pages = records.filter((record) => Array.isArray(record.entries));
  const threads =
    pages.length > 0
      ? groupPages(pages).flatMap(joinCopies)
      : groupByThread(records, slugId).map((entries) => joinPages([{ entries }]));
  return threads.filter(({ entries }) => entries.some(isEntry));
}

/** A row of a listing has ids and a question too, but no body. */
function isEntry(record: JsonObject): boolean {
  const hasBody = Boolean(record.text) || Array.isArray(record.blocks);
  return hasBody && (typeof record.backend_uuid === 'string' || typeof record.query_str === 'string');
}

function slugId(entry: JsonObject): string {
  const slug = asString(entry.thread_url_slug);
  return threadIdFromSlug(slug) ?? slug;
}

/** Splits records by thread. One that names no thread belongs with the record before it. */
function groupByThread(
  records: JsonObject[],
  threadOf: (record: JsonObject, index: number) => string,
): JsonObject[][] {
  const groups = new Map<string, JsonObject[]>();
  const keys = records.map(threadOf);
  let key = keys.find(Boolean) ?? '';
  for (const [index, record] of records.entries()) {
    key = keys[index] || key;
    const group = groups.get(key) ?? [];
    group.push(record);
    groups.set(key, group);
  }
  return [...groups.values()];
}

/** The thread that a page or an entry names; empty when it names none. */
export function threadNamedBy(record: JsonObject): string {
  const entries = Array.isArray(record.entries) ? asObjects(record.entries) : [record];
  return (
    entries.map(slugId).find(Boolean) ??
    entries.map((entry) => asString(entry.context_uuid)).find(Boolean) ??
    ''
  );
}

function groupPages(pages: JsonObject[]): JsonObject[][] {
  return groupByThread(pages, (page, index) => {
    const followsOn = asObjects(page.entries).length === 0 || pages[index - 1]?.has_next_page === true;
    return threadNamedBy(page) || (followsOn ? '' : `#${index}`);
  });
}

/**
 * Joins the pages of one thread. The plain and the schematized form of an entry become one entry, and a
 * page that tells a turn differently starts another copy of the thread, so that neither telling is lost.
 */
function joinCopies(pages: JsonObject[]): RawReply[] {
  const copies: RawReply[][] = [];
  let known = new Map<string, JsonObject>();
  for (const page of pages.map(editablePage)) {
    const entries = [...page.entries, ...page.background_entries].filter(entryId);
    if (copies.length === 0 || entries.some((entry) => contradicts(known.get(entryId(entry)), entry))) {
      copies.push([]);
      known = new Map();
    }
    for (const entry of entries) {
      const first = known.get(entryId(entry));
      if (!first) known.set(entryId(entry), entry);
      else for (const key of Object.keys(entry)) if (key !== '__proto__') first[key] ??= entry[key];
    }
    copies.at(-1)?.push(page);
  }
  return copies.map(joinOldestFirst);
}

/** Pages may come newest first, and old entries have no time. The first entry's id is the thread's. */
function joinOldestFirst(pages: RawReply[]): RawReply {
  const start = pages.findIndex(({ entries }) => entries.some((entry) => entryId(entry) === slugId(entry)));
  const reply = joinPages(pages);
  if (start <= 0) return reply;
  const kept = new Set(reply.entries);
  return {
    ...reply,
    entries: pages.toReversed().flatMap(({ entries }) => entries.filter((entry) => kept.has(entry))),
  };
}

/** The page with copies of its entries, so that adding keys to them leaves the input as it was. */
function editablePage(page: JsonObject): RawReply {
  const reply = joinPages([page]);
  const copy = (entry: JsonObject) => ({ ...entry });
  return {
    ...reply,
    entries: reply.entries.map(copy),
    background_entries: reply.background_entries.map(copy),
  };
}

function contradicts(first: JsonObject | undefined, second: JsonObject): boolean {
  return ['text', 'blocks'].some(
    (key) => first?.[key] && second[key] && !isContainedIn(second[key], first[key]),
  );
}
