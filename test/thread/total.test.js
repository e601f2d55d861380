import fc from 'fast-check';
import { expect, test } from 'vitest';
import { summarize } from '../../src/thread/facts/summary.ts';
import { findSuperseded } from '../../src/thread/history/superseded.ts';
import { parseThread } from '../../src/thread/parse.ts';
import { threadsInExport } from '../../src/thread/raw/exports.ts';
import { isReplyContainedIn, joinPages } from '../../src/thread/raw/replies.ts';
import {
  allMarkdown,
  entry,
  madeNames,
  madeRaw,
  madeThread,
  render,
  reply,
  textItem,
  threadOf,
  workflowEntry,
} from './samples.js';

const oddValue = fc.oneof(
  fc.constantFrom(
    null,
    undefined,
    '',
    0,
    -1,
    1e300,
    true,
    [],
    {},
    [null],
    [[]],
    '__proto__',
    'constructor',
    '{',
    'https://%',
  ),
  fc.jsonValue({ maxDepth: 2 }),
);

/** Replaces about one value in `rarity`, also inside JSON held in strings. */
function mutate(value, rarity, dice, replacements) {
  const next = (child) => mutate(child, rarity, dice, replacements);
  const roll = dice.next().value;
  if (roll % rarity === 0) return replacements[Math.floor(roll / rarity) % replacements.length];
  if (Array.isArray(value)) return value.map(next);
  if (typeof value === 'string' && /^(?:\[\{|\{")/.test(value))
    return JSON.stringify(next(JSON.parse(value)));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, next(child)]));
}

function* rolls(seed) {
  for (let state = seed; ; ) {
    state = (state * 48271) % 2147483647;
    yield state;
  }
}

test.each(madeNames)('mutations of %s never make anything throw', (name) => {
  const [raw, original] = [madeRaw(name), madeThread(name)];
  const mutation = [
    fc.integer({ min: 1, max: 1e9 }),
    fc.constantFrom(7, 30, 150),
    fc.array(oddValue, { minLength: 3 }),
  ];
  fc.assert(
    fc.property(...mutation, (seed, rarity, replacements) => {
      const dice = rolls(seed);
      const pages = [raw.plain, raw.blocks].map((side) => mutate(side, rarity, dice, replacements));
      const [plain, blocks] = pages.map((page) => joinPages([page]));
      const thread = parseThread({ plain, blocks });
      const files = render(thread, { superseded: findSuperseded(thread, [original]) });
      expect(JSON.parse(files.get('sources.json')).count).toBe(summarize(thread).n_sources);
      expect(allMarkdown(files)).not.toMatch(/undefined|\[object Object\]|NaN/);
      expect(isReplyContainedIn(plain, structuredClone(plain))).toBe(true);
      threadsInExport(pages);
    }),
    { seed: 3, numRuns: 100 },
  );
});

test.each(madeNames)(
  'a reply of %s is contained in its copy, unless that differs or lacks an entry',
  (name) => {
    for (const original of Object.values(madeRaw(name)).filter(Boolean)) {
      expect(isReplyContainedIn(original, structuredClone(original))).toBe(true);
      for (const [index, { query_str: question }] of original.entries.entries()) {
        const shorter = structuredClone(original);
        shorter.entries.splice(index, 1);
        expect(isReplyContainedIn(original, shorter)).toBe(false);
        if (typeof question !== 'string') continue;
        const reworded = structuredClone(original);
        reworded.entries[index].query_str += ' And why?';
        expect(isReplyContainedIn(original, reworded)).toBe(false);
      }
    }
  },
);

test('nesting of any depth is survived', () => {
  let item = textItem('Deep.', 'answer');
  for (let depth = 0; depth < 20_000; depth++) {
    item = { type: 'WORKFLOW_ITEM_WORKFLOW', payload: { workflow_payload: { steps: [{ items: [item] }] } } };
  }
  const deepText = `${'['.repeat(50_000)}${']'.repeat(50_000)}`;
  const thread = threadOf(workflowEntry([item]), entry({ text: deepText }));
  expect(allMarkdown(render(thread))).toContain('nested too deeply to show');
  expect(isReplyContainedIn(reply(entry({ text: deepText })), reply(entry({ text: ` ${deepText}` })))).toBe(
    false,
  );
});

test('a thread of thousands of turns is rendered whole', () => {
  const entries = Array.from({ length: 5000 }, (_, id) =>
    entry({ id: `t${id}`, sources: [{ url: `https://example.com/${id}` }] }),
  );
  expect(render(parseThread({ plain: joinPages([{ entries }]) })).get('turns/turn_5000.md')).toContain(
    'https://example.com/4999',
  );
});
