/** The service's replies as they are stored. */
import {
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  MAX_NESTING,
  tryParseJson,
} from '../../base/json.ts';
import { withoutSignatures } from '../../base/signatures.ts';

export interface RawReply {
  thread_metadata: JsonObject;
  entries: JsonObject[];
  background_entries: JsonObject[];
  /** Whatever else the service sent, which a later version may understand. */
  [unknownKey: string]: unknown;
}

const KNOWN_KEYS = new Set([
  'thread_metadata',
  'entries',
  'background_entries',
  'first_entry',
  'latest_entry',
]);
/** They describe one request, not the thread. */
const PAGING_KEYS = new Set(['status', 'has_next_page', 'next_cursor']);

/** The two forms of one thread. Either may hold entries of either shape. */
export interface RawThread {
  plain?: RawReply | undefined;
  blocks?: RawReply | undefined;
}

/** A stored file or one page of a reply; undefined when it has no entries. */
export function toRawReply(value: unknown): RawReply | undefined {
  const reply = withEndEntries(readPage(value), asObject(value));
  return reply.entries.length > 0 ? reply : undefined;
}

function readPage(value: unknown): RawReply {
  const page = asObject(value);
  return {
    thread_metadata: asObject(page.thread_metadata),
    entries: asObjects(page.entries),
    background_entries: asObjects(page.background_entries),
    ...unknownPart(page),
  };
}

/** A page can give the thread's first and latest turns beside its entries. Mostly they are repeats. */
function withEndEntries(reply: RawReply, page: JsonObject): RawReply {
  const ifNew = (entries: JsonObject[], value: unknown) => {
    const entry = asObject(value);
    const id = entryId(entry);
    const isKnown = (other: JsonObject) => entryId(other) === id;
    return !id || entries.some(isKnown) || reply.background_entries.some(isKnown) ? [] : [entry];
  };
  const entries = ifNew(reply.entries, page.first_entry).concat(reply.entries);
  return { ...reply, entries: entries.concat(ifNew(entries, page.latest_entry)) };
}

function unknownPart(page: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(page).filter(([key]) => !KNOWN_KEYS.has(key) && !PAGING_KEYS.has(key)),
  );
}

/** Nothing says how to join values that we do not know, so one that differs is kept as `key (page 2)`. */
function joinUnknownParts(pages: RawReply[]): JsonObject {
  const joined = new Map<string, unknown>();
  for (const [index, page] of pages.entries()) {
    for (const [key, value] of Object.entries(unknownPart(page))) {
      if ((joined.get(key) ?? null) === null) joined.set(key, value);
      else if (!isContainedIn(value, joined.get(key))) joined.set(`${key} (page ${index + 1})`, value);
    }
  }
  return Object.fromEntries(joined);
}

/** A page can repeat an entry of the one before, and only the first page's metadata is dependable. */
export function joinPages(pages: unknown[]): RawReply {
  const replies = pages.map(readPage);
  const joined = {
    thread_metadata: replies[0]?.thread_metadata ?? {},
    entries: withoutRepeats(replies.flatMap((reply) => reply.entries)),
    background_entries: withoutRepeats(replies.flatMap((reply) => reply.background_entries)),
    ...joinUnknownParts(replies),
  };
  return pages.map(asObject).reduce(withEndEntries, joined);
}

/** The two copies as one, if each is a lone reply, one with `text` and the other with `blocks`. */
export function pairReplies(first: RawThread, second: RawThread): RawThread | undefined {
  const replies = [first, second].flatMap(({ plain, blocks }) => [plain ?? [], blocks ?? []].flat());
  const hasOnly = (key: string, other: string) => (reply: RawReply) =>
    reply.entries.some((entry) => entry[key]) && !reply.entries.some((entry) => entry[other]);
  const [plain, blocks] = [replies.find(hasOnly('text', 'blocks')), replies.find(hasOnly('blocks', 'text'))];
  return replies.length === 2 && plain && blocks ? { plain, blocks } : undefined;
}

export function entryId(entry: JsonObject): string {
  return asString(entry.backend_uuid) || asString(entry.uuid);
}

function withoutRepeats(entries: JsonObject[]): JsonObject[] {
  return [...byId(entries).values()];
}

/** The first of each id. A record without an id stands for itself. */
function byId(records: JsonObject[]): Map<unknown, JsonObject> {
  const found = new Map<unknown, JsonObject>();
  for (const record of records) {
    const key = entryId(record) || record;
    if (!found.has(key)) found.set(key, record);
  }
  return found;
}

/** The assets that the metadata lists for the whole thread. */
export function sharedFiles(metadata: JsonObject): JsonObject[] {
  const snapshot = asObject(asObject(metadata.workflow_snapshots).SHARED_FILES);
  return asObjects(asObject(snapshot.shared_files).items);
}

/** Up to the value's opening quote. The group holds the backslashes that quotes have at that depth. */
const TOKEN_START = /"read_write_token(\\*)"(?:\s|\\+[nrt])*:(?:\s|\\+[nrt])*\1"/g;

/** JSON text with every `read_write_token` blanked, also inside JSON held in strings. */
export function withoutSecrets(json: string): string {
  let clean = '';
  let copied = 0;
  for (const match of json.matchAll(TOKEN_START)) {
    const start = match.index + match[0].length;
    if (start < copied) continue;
    clean += json.slice(copied, start);
    copied = endOfString(json, start, match[1]?.length ?? 0);
  }
  return clean + json.slice(copied);
}

/** Where the string that begins at `start` is closed, or the string that holds it if that comes first. */
function endOfString(json: string, start: number, quoteEscapes: number): number {
  const period = 2 * (quoteEscapes + 1);
  for (let quote = json.indexOf('"', start); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let escapes = 0;
    while (json[quote - escapes - 1] === '\\') escapes++;
    const isInnerQuote = escapes % period === period - 1;
    if (!isInnerQuote) return quote - Math.min(escapes, quoteEscapes);
  }
  return json.length;
}

/** Update times, counters and tokens, which change although the content does not. */
const VOLATILE_KEY =
  /^(?:(?:entry_)?updated_(?:us|at|datetime)|(?:view|like|fork|thread|page|file)_count|read_write_token)$/;

/** Whether `older` can be dropped in favour of `newer` with nothing lost. */
export function isReplyContainedIn(older: RawReply, newer: RawReply): boolean {
  return (
    areRecordsContainedIn(older.entries, newer.entries) &&
    areRecordsContainedIn(older.background_entries, newer.background_entries) &&
    areRecordsContainedIn(sharedFiles(older.thread_metadata), sharedFiles(newer.thread_metadata)) &&
    isContainedIn(unknownPart(older), unknownPart(newer))
  );
}

function areRecordsContainedIn(older: JsonObject[], newer: JsonObject[]): boolean {
  const current = byId(newer);
  return older.every((record, index) => {
    const id = entryId(record);
    return isContainedIn(record, id ? current.get(id) : newer[index]);
  });
}

/** Whether `newer` says all that `older` does. It may have more keys, but no other text or list. */
export function isContainedIn(older: unknown, newer: unknown, levelsLeft = MAX_NESTING): boolean {
  if (older === newer || older === null) return true;
  if (levelsLeft === 0) return false;
  if (typeof older === 'string' && typeof newer === 'string') {
    if (withoutSignatures(older) === withoutSignatures(newer)) return true;
    const nested = tryParseJson(older);
    return (
      typeof nested === 'object' &&
      nested !== null &&
      isContainedIn(nested, tryParseJson(newer), levelsLeft - 1)
    );
  }
  if (Array.isArray(older) && Array.isArray(newer)) {
    return (
      older.length === newer.length &&
      older.every((item, at) => isContainedIn(item, newer[at], levelsLeft - 1))
    );
  }
  if (!isObject(older) || !isObject(newer)) return false;
  return Object.keys(older).every(
    (key) => VOLATILE_KEY.test(key) || isContainedIn(older[key], newer[key], levelsLeft - 1),
  );
}
