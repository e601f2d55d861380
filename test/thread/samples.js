import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { renderThread } from '../../src/render/thread.ts';
import { parseThread } from '../../src/thread/parse.ts';
import { toRawReply } from '../../src/thread/raw/replies.ts';
import { madeSample, realSample } from '../support/samples.js';

const MADE = madeSample();
const REAL = realSample();

export const madeNames = readdirSync(MADE).filter((name) => !name.endsWith('.md'));
export { hasRealSamples } from '../support/samples.js';

export function readReal(path) {
  return readFileSync(join(REAL, path), 'utf8');
}

function readMade(name, file) {
  const path = join(MADE, name, file);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
}

export function madeRaw(name) {
  return {
    plain: toRawReply(readMade(name, 'raw_entries.json')),
    blocks: toRawReply(readMade(name, 'raw_blocks.json')),
  };
}

export const madeThread = (name) => parseThread(madeRaw(name));
export const madeExpectation = (name) => readMade(name, 'expect.json');

export function reply(...entries) {
  return { thread_metadata: {}, entries, background_entries: [] };
}

export const threadOf = (...entries) => parseThread({ plain: reply(...entries) });

/** A finished plain entry. `steps` come before its answer; other fields replace the entry's own. */
export function entry({
  id = 'a',
  question = 'Why?',
  answer = 'Because.',
  sources = [],
  steps = [],
  ...fields
} = {}) {
  const final = { step_type: 'FINAL', content: { answer: JSON.stringify({ answer, web_results: sources }) } };
  return {
    backend_uuid: id,
    query_str: question,
    status: 'completed',
    text: JSON.stringify([...steps, final]),
    ...fields,
  };
}

/** A schematized entry whose workflow has one step for each item. */
export function workflowEntry(items, { status = 'WORKFLOW_COMPLETED', ...fields } = {}) {
  const workflow_block = { status, steps: items.map((item) => ({ items: [item] })) };
  return {
    backend_uuid: 'w',
    query_str: 'Go',
    blocks: [{ intended_usage: 'workflow_root', workflow_block }],
    ...fields,
  };
}

export function textItem(text, variant) {
  return { type: 'WORKFLOW_ITEM_TEXT', payload: { text_payload: { text, variant } } };
}

const NOTHING_SAVED = { locate: () => ({ missing: 'not-fetched' }), readText: () => undefined };

export function render(thread, input = {}) {
  const url = `https://www.perplexity.ai/search/${thread.uuid}`;
  return renderThread({
    thread,
    title: thread.title,
    url,
    space: thread.space,
    superseded: [],
    files: NOTHING_SAVED,
    ...input,
  });
}

export function allMarkdown(files) {
  return [...files].flatMap(([path, content]) => (path.endsWith('.md') ? content : [])).join('\n');
}
