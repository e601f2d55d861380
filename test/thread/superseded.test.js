import { expect, test } from 'vitest';
import { findSuperseded } from '../../src/thread/history/superseded.ts';
import { parseThread } from '../../src/thread/parse.ts';
import { entry, madeNames, madeRaw, madeThread, threadOf } from './samples.js';

const found = (current, ...earlier) =>
  findSuperseded(current, earlier).map(({ turn, replacedBy }) => [turn.answer?.text, replacedBy]);

test.each(['a', 'new'])('a rewrite under the id %s is tied to its turn', (id) => {
  expect(found(threadOf(entry({ id, answer: 'New.' })), threadOf(entry({ answer: 'Old.' })))).toEqual([
    ['Old.', 1],
  ]);
});

test('a removed turn is not taken for another with the same question', () => {
  const kept = entry({ id: 'b', answer: 'Second.' });
  expect(found(threadOf(kept), threadOf(entry({ answer: 'First.' }), kept))).toEqual([['First.', undefined]]);
});

test('an answer that grew is not superseded', () => {
  const partial = threadOf(entry({ answer: 'Tides rise[1', status: 'pending' }));
  expect(found(threadOf(entry({ answer: 'Tides rise[1] twice a day.' })), partial)).toEqual([]);
});

test('each earlier answer is listed once, whatever duplicate and partial copies there are', () => {
  const [first, second, current] = ['First try.', 'Second try.', 'Third.'].map((answer) =>
    threadOf(entry({ answer })),
  );
  const partial = threadOf(entry({ answer: 'Second', status: 'pending' }));
  expect(found(current, first, first, partial, second, second, current)).toEqual([
    ['First try.', 1],
    ['Second try.', 1],
  ]);
});

test.each(madeNames)('one form of %s is not superseded by both', (name) => {
  const { plain, blocks } = madeRaw(name);
  expect(found(madeThread(name), parseThread({ plain }), parseThread({ blocks }))).toEqual([]);
});

test.each([
  ['council', 'Twenty minutes', 2],
  ['deep-research', 'Slice first', 1],
])('in %s, a change to "%s" counts although the answer is the same', (name, words, turn) => {
  const current = parseThread(JSON.parse(JSON.stringify(madeRaw(name)).replaceAll(words, 'Other words')));
  expect(findSuperseded(current, [madeThread(name)]).map(({ replacedBy }) => replacedBy)).toEqual([turn]);
});
