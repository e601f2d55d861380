/** Reads the exports that are JSON. Each reader gives undefined for a value that is not of its format. */
import { asObject, asObjects, asString, isObject, type JsonObject, tryParseJson } from '../../base/json.ts';
import { parseInstant } from '../../base/time.ts';
import type { Space } from '../model.ts';
import { readSources } from '../turn/sources.ts';
import type { Draft, DraftTurn } from './draft.ts';

const SIMWAI_SCHEMA = 'itir.perplexity.thread.v1';

export function readJsonFormat(file: JsonObject): Draft | undefined {
  return official(file) ?? threadExporter(file) ?? deplexity(file) ?? simwai(file) ?? workbookRows(file);
}

/** One item of the official export's `conversations`. */
export function isOfficialThread(item: JsonObject): boolean {
  const hasOfficialKeys =
    'context_title' in item || asObjects(item.entries).some((entry) => 'entry_uuid' in entry);
  return Array.isArray(item.entries) && hasOfficialKeys;
}

/** The archive keeps each thread of the export as an export of its own. */
function official({ conversations }: JsonObject): Draft | undefined {
  const [item] = asObjects(conversations);
  if (!item || !isOfficialThread(item)) return undefined;
  const entries = asObjects(item.entries);
  const turns = entries.map((entry) => ({
    ...turnOf(entry),
    id: asString(entry.entry_uuid),
    status: asString(entry.query_status),
  }));
  if (turns.every(({ createdAt }) => createdAt))
    turns.sort((left, right) => (left.createdAt ?? 0) - (right.createdAt ?? 0));
  return {
    format: 'official-export',
    reference: turns[0]?.id,
    contextUuid: asString(item.context_uuid),
    title: asString(item.context_title),
    mode: entries.some((entry) => entry.engine_mode === 'deep_research') ? 'deep-research' : 'search',
    space: unnamedSpace(item.collection_uuid),
    createdAt: knownTime(item.created_at),
    updatedAt: knownTime(item.updated_at),
    turns,
  };
}

function threadExporter({ metadata, conversations }: JsonObject): Draft | undefined {
  const entries = asObjects(conversations);
  if (!isObject(metadata) || !(entries.some(isQuestionAndAnswer) || 'thread_url' in metadata))
    return undefined;
  return {
    format: 'thread-exporter',
    reference: asString(metadata.thread_url),
    contextUuid: asString(metadata.thread_id),
    title: asString(metadata.thread_title),
    createdAt: knownTime(metadata.thread_created_at),
    updatedAt: knownTime(metadata.thread_updated_at),
    exportedAt: knownTime(metadata.exported_at),
    turns: entries.map(turnOf),
  };
}

function deplexity(file: JsonObject): Draft | undefined {
  const entries = asObjects(file.entries);
  if (!asString(file.uuid) || !entries.some(isQuestionAndAnswer)) return undefined;
  // Early versions repeat an entry from one page to the next.
  const distinct = new Map(entries.map((entry) => [JSON.stringify(entry), entry]));
  return {
    format: 'deplexity',
    reference: asString(file.uuid),
    title: asString(file.title),
    space: unnamedSpace(file.space_uuid),
    createdAt: knownTime(file.created_at),
    updatedAt: knownTime(file.updated_at),
    turns: [...distinct.values()].map(turnOf),
  };
}

/** For a file without the service's own entries in `raw`. */
function simwai(file: JsonObject): Draft | undefined {
  if (file.schema !== SIMWAI_SCHEMA) return undefined;
  const turns: DraftTurn[] = [];
  for (const { role, content } of asObjects(file.messages)) {
    const [last, text] = [turns.at(-1), asString(content)];
    if (role === 'user') turns.push({ question: text, answer: '' });
    else if (last) last.answer = `${last.answer}\n\n${text}`.trim();
    else turns.push({ question: '', answer: text });
  }
  return {
    format: 'simwai-json',
    reference: asString(file.url) || asString(file.source_thread_id),
    title: asString(file.title),
    space: namedSpace(asString(file.space)),
    updatedAt: knownTime(file.updated_at),
    turns,
  };
}

/** The rows of the workbook's `Conversations` sheet that share an id, by the names of their columns. */
function workbookRows({ workbook_rows }: JsonObject): Draft | undefined {
  const rows = asObjects(workbook_rows);
  const id = asString(rows[0]?.UUID);
  if (rows.length === 0) return undefined;
  return {
    format: 'official-workbook',
    // Nothing says which of a thread's ids this is.
    reference: id,
    contextUuid: id,
    updatedAt: knownTime(rows.at(-1)?.UPDATED),
    turns: rows.map((row) => {
      const output = String(row.OUTPUT_STR ?? '');
      const { answer, web_results } = asObject(tryParseJson(output));
      return {
        id: rows.length === 1 ? id : '',
        question: String(row.TITLE ?? ''),
        answer: typeof answer === 'string' ? answer : output,
        sources: readSources(web_results),
        createdAt: knownTime(row.CREATED),
      };
    }),
  };
}

/** simwai's exporter says `General` for no space. */
export function namedSpace(title: string): Space | undefined {
  return title && title !== 'General' ? { uuid: '', title, slug: '' } : undefined;
}

function unnamedSpace(uuid: unknown): Space | undefined {
  return asString(uuid) ? { uuid: asString(uuid), title: '', slug: '' } : undefined;
}

function isQuestionAndAnswer(entry: JsonObject): boolean {
  return typeof entry.query === 'string' && !('query_str' in entry);
}

/** Without an id: an entry's `uuid` is not the one that the service's replies go by. */
function turnOf(entry: JsonObject): DraftTurn {
  return {
    question: asString(entry.query),
    answer: asString(entry.answer),
    sources: readSources(entry.sources),
    createdAt: knownTime(entry.created_at ?? entry.timestamp),
    model: asString(entry.model),
  };
}

/** Deplexity writes the year 1 for a time that it does not know. */
function knownTime(text: unknown): number | undefined {
  const time = parseInstant(text);
  return time !== undefined && time > 0 ? time : undefined;
}
