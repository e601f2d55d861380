/** The events in which an entry reaches the user who asked. */
import { asArray, asObject, asObjects, asString, type JsonObject } from '../../base/json.ts';
import { block } from '../content/invent-turn.ts';

const WORDS = /\s*\S+\s*/g;
const MOST_TEXT_EVENTS = 12;

export function lastEvent(entry: JsonObject): JsonObject {
  const isFinished = entry.status !== 'PENDING';
  return {
    ...entry,
    status: isFinished ? 'COMPLETED' : 'PENDING',
    final: isFinished,
    final_sse_message: isFinished,
  };
}

export function answerEvents(entry: JsonObject, asPatches: boolean): JsonObject[] {
  const blocks = asObjects(entry.blocks);
  const usage = (name: string) => blocks.find((candidate) => candidate.intended_usage === name) ?? {};
  const steps = asArray(asObject(usage('workflow_root').workflow_block).steps);
  const chunks = chunksOf(asString(asObject(usage('ask_text').markdown_block).answer));
  const updates = [
    ...steps.map((_, index) => (asPatches ? stepPatch : stepBlock)(steps, index)),
    ...chunks.map(asPatches ? chunkPatch : chunkBlock),
  ];
  return [
    progressEvent(entry, []),
    ...updates.map((update) => progressEvent(entry, [update])),
    // The service says `final` one event before the end.
    { ...progressEvent(entry, []), final: true },
    lastEvent(entry),
  ];
}

export function failureEvents(entry: JsonObject, failure: string): JsonObject[] {
  if (failure !== 'FAILED') return [{ error_code: failure, error_message: 'The question was not answered.' }];
  return [
    progressEvent(entry, []),
    { ...progressEvent(entry, []), status: 'FAILED', final_sse_message: true },
  ];
}

function progressEvent(entry: JsonObject, blocks: JsonObject[]): JsonObject {
  const { backend_uuid, uuid, context_uuid, thread_url_slug, display_model, search_mode } = entry;
  const ids = { backend_uuid, uuid, context_uuid, thread_url_slug };
  return { ...ids, display_model, search_mode, status: 'PENDING', final_sse_message: false, blocks };
}

function chunksOf(answer: string): string[] {
  const words = answer.match(WORDS) ?? [];
  const size = Math.ceil(words.length / MOST_TEXT_EVENTS);
  return words.flatMap((_, index) => (index % size === 0 ? [words.slice(index, index + size).join('')] : []));
}

function workflowUpTo(steps: unknown[], index: number): JsonObject {
  return { status: 'WORKFLOW_AWAITING_NEXT_STEPS', steps: steps.slice(0, index + 1) };
}

function stepBlock(steps: unknown[], index: number): JsonObject {
  return block('workflow_root', 'workflow_block', workflowUpTo(steps, index));
}

function stepPatch(steps: unknown[], index: number): JsonObject {
  const patch =
    index === 0
      ? replaceAll(workflowUpTo(steps, 0))
      : { op: 'add', path: `/steps/${index}`, value: steps[index] };
  return block('workflow_root', 'diff_block', { field: 'workflow_block', patches: [patch] });
}

function textFrom(chunk: string, index: number): JsonObject {
  return { progress: 'IN_PROGRESS', chunks: [chunk], chunk_starting_offset: index };
}

function chunkBlock(chunk: string, index: number): JsonObject {
  return block('ask_text', 'markdown_block', textFrom(chunk, index));
}

function chunkPatch(chunk: string, index: number): JsonObject {
  const patch =
    index === 0 ? replaceAll(textFrom(chunk, 0)) : { op: 'add', path: `/chunks/${index}`, value: chunk };
  return block('ask_text', 'diff_block', { field: 'markdown_block', patches: [patch] });
}

function replaceAll(value: JsonObject): JsonObject {
  return { op: 'replace', path: '', value };
}
