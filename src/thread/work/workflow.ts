/** Reads a workflow: the steps of a schematized entry, and the items that computer steps carry in both replies. */
import { asArray, asObject, asObjects, asString, isObject, type JsonObject } from '../../base/json.ts';
import { parseInstant } from '../../base/time.ts';
import type { Item, Question, Run, Step } from '../model.ts';
import { asStrings, displayJson, isBlank, textOrChunks, unique, unknownItem } from '../raw/values.ts';
import { takeAnswer } from '../turn/answer.ts';
import type { EntryContext } from '../turn/entry-context.ts';
import { readImages } from '../turn/images.ts';
import { readSources } from '../turn/sources.ts';
import { readStatus } from '../turn/status.ts';
import { MAX_RUN_DEPTH } from './walk.ts';

export function readWorkflow(workflow: JsonObject, context: EntryContext): Step[] {
  return asObjects(workflow.steps).map((step) => ({
    id: asString(step.id),
    title: asString(step.title),
    tool: asString(step.tool_name) || undefined,
    status: readStatus(step.status, context.lockedReason),
    items: readItems(step.items, context),
  }));
}

type PayloadReader = (payload: JsonObject, context: EntryContext, item: JsonObject) => Item[];

const KNOWN_TYPE =
  /^WORKFLOW_ITEM_(?:TEXT|QUERIES|SOURCES|TODO_LIST|TABLE|CONTENT|USER_QUESTIONS|USER_RESPONSE|WORKFLOW)$/;
/** In the order in which they are shown when one item fills several. */
const PAYLOAD_READERS = new Map<string, PayloadReader>([
  ['queries_payload', (payload) => [{ kind: 'queries', queries: asStrings(payload.queries) }]],
  ['sources_payload', readSourcesPayload],
  ['text_payload', readText],
  ['content_payload', readContent],
  ['todo_list_payload', readTodos],
  ['table_payload', readTable],
  ['user_questions_payload', readQuestions],
  ['user_response_payload', readReplies],
  ['workflow_payload', readRun],
]);

export function readItems(list: unknown, context: EntryContext): Item[] {
  return asObjects(list)
    .flatMap((item) => {
      const payloads = asObject(item.payload);
      let items: Item[] = [];
      for (const [key, read] of PAYLOAD_READERS) {
        const payload = payloads[key];
        if (isObject(payload)) items = items.concat(read(payload, context, item));
      }
      const unknownKey = Object.keys(payloads).find((key) => payloads[key] && !PAYLOAD_READERS.has(key));
      if (!KNOWN_TYPE.test(asString(item.type))) items.push(unknownItem('item', item.type, item));
      else if (unknownKey) items.push(unknownItem('item', unknownKey, item));
      return items;
    })
    .filter(hasContent);
}

export function hasContent(item: Item): boolean {
  if (item.kind === 'text' || item.kind === 'code') return !isBlank(item.text);
  const lists = Object.values(item).filter(Array.isArray);
  return lists.length === 0 || lists.some((list) => list.length > 0);
}

function readSourcesPayload(payload: JsonObject, { registry }: EntryContext): Item[] {
  const uuids = asStrings(payload.asset_uuids).concat(
    asObjects(payload.assets).map((asset) => asString(asset.uuid)),
  );
  return [
    { kind: 'sources', sources: readSources(payload.sources) },
    { kind: 'files', files: unique(uuids.flatMap((uuid) => registry.ofAsset(uuid))) },
  ];
}

function readText(payload: JsonObject, context: EntryContext, item: JsonObject): Item[] {
  const text = textOrChunks(payload.text, payload.chunks);
  const label = asString(payload.header) || asString(payload.file_handle).replace(/^file:/, '');
  const variant = asString(payload.variant) || asString(item.variant);
  const role =
    variant === 'answer' ? 'answer' : /^(?:thought|thinking)$/.test(variant) ? 'narration' : 'prose';
  // What a tool read from a file is not Markdown, whatever it looks like.
  const isVerbatim = payload.is_mono || (role === 'prose' && payload.file_handle);
  return [
    isVerbatim ? { kind: 'code', label, language: '', text } : { kind: 'text', role, text },
    { kind: 'images', images: readImages(asArray(payload.images).map(asMedia), context.registry) },
    { kind: 'pages', urls: asStrings(asArray(payload.attachments).map((value) => asMedia(value).url)) },
  ];
}

function asMedia(value: unknown): JsonObject {
  return isObject(value) ? value : { url: value };
}

function readContent(payload: JsonObject): Item[] {
  return asObjects(payload.entities).map((entity) => {
    const text = asString(entity.description);
    return text
      ? { kind: 'text', role: 'prose', text }
      : { kind: 'code', label: '', language: 'json', text: displayJson(entity) };
  });
}

function readTodos(payload: JsonObject): Item[] {
  const todos = asObjects(payload.items).map((todo) => ({
    text: asString(todo.description),
    status: asString(todo.status),
  }));
  return [{ kind: 'todos', title: asString(payload.title), todos }];
}

function readTable(payload: JsonObject): Item[] {
  const rows = asArray(payload.rows).map((row) => (isObject(row) ? (row.cells ?? row) : row));
  // A row may hold cells that no column announces.
  const keys = rows.flatMap((row) => Object.keys(asObject(row)));
  const announced = asArray(payload.columns).map(cellText);
  const columns = announced.concat(unique(keys).filter((key) => !announced.includes(key)));
  const cellsOf = (row: unknown) => (isObject(row) ? columns.map((column) => row[column]) : asArray(row));
  return [{ kind: 'table', columns, rows: rows.map((row) => cellsOf(row).map(cellText)) }];
}

function cellText(cell: unknown): string {
  const value = isObject(cell) && 'value' in cell ? cell.value : cell;
  return displayJson(value ?? '');
}

function readQuestions(payload: JsonObject): Item[] {
  const questions = asObjects(payload.fields ?? payload.questions).map(readQuestion);
  return [{ kind: 'questions', title: asString(payload.title), questions }];
}

export function readQuestion(field: JsonObject): Question {
  const options = asArray(field.options).map((value) => {
    const option = isObject(value) ? value : { title: value };
    return { title: asString(option.title) || 'Other', description: asString(option.description) };
  });
  return { text: asString(field.field_name) || asString(field.question_text), options };
}

function readReplies(payload: JsonObject, context: EntryContext): Item[] {
  const replies = asObjects(payload.responses).map((response) => ({
    question: asString(response.question),
    answer: Array.isArray(response.answer)
      ? response.answer.map(cellText).join(', ')
      : cellText(response.answer),
    uploads: context.uploads.listed(response.attachment_urls),
  }));
  return [{ kind: 'replies', replies }];
}

function readRun(payload: JsonObject, context: EntryContext, item: JsonObject): Item[] {
  if (context.depth >= MAX_RUN_DEPTH) return [unknownItem('item', item.type, item)];
  const kind = payload.mode === 'LLM_COUNCIL' ? 'council' : 'sub-agent';
  const status = readStatus(payload.status, context.lockedReason);
  const steps = readWorkflow(payload, { ...context, depth: context.depth + 1 });
  const run: Run = {
    kind,
    id: asString(payload.id),
    headline: asString(payload.headline),
    model: asString(payload.model) || undefined,
    prompt: asStrings(payload.objective_chunks).join(''),
    status,
    completedAt: parseInstant(payload.completed_at),
    matchedByTime: false,
    ...takeAnswer(steps, status),
    sources: kind === 'council' ? [] : context.sources,
  };
  return [{ kind: 'run', run }];
}
