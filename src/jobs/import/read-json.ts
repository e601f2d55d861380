/** Finds the threads and spaces in JSON of any size. */
import { Readable } from 'node:stream';
import { RAW_FILES } from '../../archive/layout.ts';
import { decodeUtf8 } from '../../base/files.ts';
import {
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  MAX_NESTING,
  nestsTooDeeply,
  tryParseJson,
} from '../../base/json.ts';
import { renderImportedSpace } from '../../render/imported-records.ts';
import { isOfficialThread, readJsonFormat } from '../../thread/imports/json-formats.ts';
import { areStreamEvents } from '../../thread/imports/saved-stream.ts';
import { threadNamedBy, threadsInExport } from '../../thread/raw/exports.ts';
import { type Find, originalIn } from './finds.ts';
import { type Input, MEGABYTE, readWhole, UnreadableFileError } from './input.ts';
import { jsonRecords, NOT_JSON } from './json-records.ts';
import { isNamed } from './neighbours.ts';

export const NOT_UTF8 =
  'it is not UTF-8 text. Save it with the encoding UTF-8, not ANSI or UTF-16 ("Unicode")';
const TOO_DEEP = `it is nested more than ${MAX_NESTING} levels deep`;
/** Of a large file, about this much is parsed at a time. */
const BATCH_SIZE = 4 * MEGABYTE;
const OFFICIAL_LIST =
  /"conversations"\s*:\s*\[(?=\s*\{(?:[^{}]*"context_(?:uuid|title)"|[\s\S]*?"entry_uuid"))/;

/** `head` is the whole file, or the start of a large one. */
export async function* findsInJson(input: Input, head: Buffer): AsyncGenerator<Find> {
  const isWhole = head.length >= input.size;
  const list = OFFICIAL_LIST.exec(head.toString('latin1', 0, 8192));
  const value = isWhole && !list ? tryParseJson(decodeUtf8(head) ?? '') : undefined;
  if (value !== undefined) return yield* await findsInFile(input, checkedDepth(value), head);
  const stream = isWhole && !list ? originalIn(head) : [];
  if (stream.length > 0) return yield* stream;

  const chunks = isWhole ? Readable.from([head]) : await input.stream();
  if (!list) return yield* findsInRecords(jsonRecords(chunks));
  for await (const bytes of jsonRecords(chunks, list.index + list[0].length - 1)) {
    const value = parseRecord(bytes);
    yield* typeof value === 'string' ? [{ kind: 'failed' as const, reason: value }] : officialThread(bytes);
  }
}

async function findsInFile(input: Input, value: unknown, bytes: Buffer): Promise<Find[]> {
  const records = isObject(value) ? [value] : asObjects(value);
  if (areStreamEvents(records)) return originalIn(bytes);
  const others = records.map((record) => otherThanReply(record, isObject(value) ? bytes : undefined));
  const replies = threadsInExport(records.filter((_, index) => others[index]?.length === 0));
  const second =
    replies.length === 1 &&
    input.secondReply &&
    tryParseJson(decodeUtf8(await readWhole(input.secondReply)) ?? '');
  const blocks = second && !nestsTooDeeply(second) ? threadsInExport(second)[0] : undefined;
  const isSecond = isNamed(input, RAW_FILES.blocks);
  const raws = replies.map((reply) => (isSecond ? { blocks: reply } : { plain: reply, blocks }));
  return [...others.flat(), ...raws.map((raw) => ({ kind: 'replies' as const, raw }))];
}

/** The pages of a thread are joined, so a batch ends only where another thread begins. */
async function* findsInRecords(records: AsyncIterable<Buffer>): AsyncGenerator<Find> {
  let [batch, size, thread] = [[] as JsonObject[], 0, ''];
  const flush = () => {
    const replies = threadsInExport(batch);
    [batch, size] = [[], 0];
    return replies.map((plain): Find => ({ kind: 'replies', raw: { plain } }));
  };
  try {
    for await (const bytes of records) {
      const record = parseRecord(bytes);
      const others =
        typeof record === 'string'
          ? [{ kind: 'failed' as const, reason: record }]
          : otherThanReply(record, bytes);
      yield* others;
      if (typeof record === 'string' || others.length > 0) continue;
      const named = threadNamedBy(record) || thread;
      if (size > BATCH_SIZE && named !== thread) yield* flush();
      thread = named;
      size += bytes.length;
      batch.push(record);
    }
  } catch (error) {
    // What came before the damage is whole.
    yield* flush();
    throw error;
  }
  yield* flush();
}

/** Empty for a raw reply, and for an object of no known format. `bytes` are the object's own, if it has any. */
function otherThanReply(record: JsonObject, bytes: Buffer | undefined): Find[] {
  const own = (value = record) => (value === record && bytes) || Buffer.from(JSON.stringify(value));
  const official = [record, ...asObjects(record.conversations)].filter(isOfficialThread);
  if (official.length > 0) return official.flatMap((thread) => officialThread(own(thread)));
  const isSpace =
    asString(record.name) &&
    ['thread_uuids', 'instructions', 'focused_web_config'].some((key) => key in record);
  if (isSpace && asString(record.uuid)) return deplexitySpace(record, own());
  const draft = readJsonFormat(record);
  if (!draft) return [];
  // simwai's fork also saves the service's own entries, perhaps only their first page.
  const replies = draft.format === 'simwai-json' ? threadsInExport(asObject(record.raw)) : [];
  const finds = replies.map((plain): Find => ({ kind: 'replies', raw: { plain } }));
  const isCovered = replies.some(({ entries }) => entries.length >= draft.turns.length);
  return isCovered ? finds : [...finds, ...originalIn(own())];
}

function officialThread(bytes: Buffer): Find[] {
  const finds = originalIn(Buffer.concat([Buffer.from('{"conversations":['), bytes, Buffer.from(']}')]));
  return finds.length > 0 ? finds : [{ kind: 'failed', reason: 'a thread in it is of an unknown shape' }];
}

function deplexitySpace(file: JsonObject, bytes: Buffer): Find[] {
  const space = { uuid: asString(file.uuid), title: asString(file.name), slug: asString(file.slug) };
  return [{ kind: 'record', space, record: { kind: 'space', bytes, page: renderImportedSpace(file) } }];
}

/** The object, or why it cannot be read. */
function parseRecord(bytes: Buffer): JsonObject | string {
  const text = decodeUtf8(bytes);
  if (text === undefined) return NOT_UTF8;
  const value = tryParseJson(text);
  if (!isObject(value)) return NOT_JSON;
  return nestsTooDeeply(value) ? TOO_DEEP : value;
}

function checkedDepth(value: unknown): unknown {
  if (nestsTooDeeply(value)) throw new UnreadableFileError(TOO_DEEP);
  return value;
}
