import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readEvents } from '../../src/perplexity/ask.ts';
import { LiveEntry } from '../../src/thread/live/live-entry.ts';
import { sse } from './helpers.js';

const RUNS = { seed: 6, numRuns: 200 };
const END = { status: 'COMPLETED', final_sse_message: true };
const pending = (...blocks) => ({ backend_uuid: 'turn', status: 'PENDING', blocks });
const chunk = (text, offset) => ({
  intended_usage: 'ask_text',
  markdown_block: { chunks: [text], chunk_starting_offset: offset },
});
const patch = (...patches) => ({
  intended_usage: 'ask_text',
  diff_block: { field: 'markdown_block', patches },
});

function entryOf(...events) {
  const entry = new LiveEntry();
  for (const event of events) entry.add(event);
  return entry;
}
const answerOf = (...events) => entryOf(...events).read().turns[0].answer?.text;

test('events are the same however their bytes are split, with or without the last blank line', async () => {
  const texts = fc.array(fc.string({ unit: 'grapheme' }), { minLength: 1 });
  const property = fc.asyncProperty(texts, fc.array(fc.nat(300)), fc.nat(4), async (strings, cuts, lost) => {
    const events = strings.map((text) => ({ text }));
    const whole = Buffer.from(sse(events));
    const bytes = whole.subarray(0, whole.length - lost);
    const starts = [0, ...cuts.sort((left, right) => left - right)];
    const read = [];
    for await (const group of readEvents(
      starts.map((start, index) => bytes.subarray(start, starts[index + 1])),
    ))
      read.push(...group);
    expect(read).toEqual(events);
  });
  await fc.assert(property, RUNS);
});

test('chunks and patches build the same text, and a repeated chunk counts once', () => {
  expect(answerOf(pending(chunk('A ', 0)), pending(chunk('b', 1)), pending(chunk('b', 1)))).toBe('A b');
  const start = patch({ op: 'replace', path: '', value: { chunks: ['A '] } });
  expect(answerOf(pending(start), pending(patch({ op: 'add', path: '/chunks/1', value: 'b' })))).toBe('A b');
});

test('`final` alone is not the end', () => {
  expect(entryOf({ ...pending(), final: true }).isComplete).toBe(false);
  expect(entryOf(pending(), END).isComplete).toBe(true);
});

test('a text that missed a piece is never the answer', () => {
  expect(answerOf(pending(chunk('A ', 0)), pending(chunk('c', 2)), END)).toBeUndefined();
  expect(answerOf(pending(patch({ op: 'add', path: '/chunks/-', value: 'c' })), END)).toBeUndefined();
  expect(answerOf(pending(chunk('c', 2)), { ...END, blocks: [chunk('A b c', 0)] })).toBe('A b c');
});

test('no patch throws or reaches a prototype', () => {
  const key = fc.constantFrom('__proto__', 'constructor', 'prototype', 'chunks', '0', '9', '-', 'polluted');
  const path = fc.array(key, { maxLength: 4 }).map((keys) => keys.map((name) => `/${name}`).join(''));
  const op = fc.constantFrom('add', 'replace', 'remove', 'move', 'copy', 'test', 'other');
  const patches = fc.array(fc.record({ op, path, from: path, value: fc.jsonValue({ maxDepth: 2 }) }));
  fc.assert(
    fc.property(patches, (list) => {
      entryOf(pending(patch(...list))).read();
      expect([{}.polluted, [].polluted, Object.polluted]).toEqual([undefined, undefined, undefined]);
    }),
    RUNS,
  );
});
