// The forms in which the service can give a thread.
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';
import { entry } from '../thread/samples.js';

const [A, B, C] = [...'abc'].map((id) => entry({ id, answer: `Answer ${id}.` }));
const MORE = { has_next_page: true, next_cursor: 'next' };
const END = { has_next_page: false, next_cursor: null };

async function exportPages(pages) {
  const world = await createWorld({ scale: 10_000 });
  const thread = world.sim.library.add();
  for (const body of pages) world.sim.faults.add({ kind: 'thread', status: 200, body });
  return { world, thread, run: await world.export('export', thread.uuid) };
}

test.each([
  [
    'ends on an empty page',
    [
      { entries: [A, B, C], ...MORE },
      { entries: [], ...END },
    ],
  ],
  [
    'ends on an empty page that claims a next',
    [
      { entries: [A, B, C], ...MORE },
      { entries: [], ...MORE },
    ],
  ],
  [
    'ends on a repeat of its last turn',
    [
      { entries: [A, B, C], ...MORE },
      { entries: [C], ...END },
    ],
  ],
  ['gives its first and latest turns apart', [{ first_entry: A, entries: [B], latest_entry: C, ...END }]],
  [
    'repeats its first and latest turns',
    [
      { first_entry: A, entries: [A], latest_entry: C, ...MORE },
      { first_entry: A, entries: [B, C], latest_entry: C, ...END },
    ],
  ],
])('a thread that %s is archived whole, each turn once', async (_, pages) => {
  const { world, thread, run } = await exportPages(pages);

  expect(run.code, run.stderr).toBe(0);
  expect(world.sim.requests('thread')).toHaveLength(pages.length);
  expect(world.readJson(thread, 'raw_entries.json')).toEqual({
    thread_metadata: {},
    entries: [A, B, C],
    background_entries: [],
  });
});

test.each([
  ['holds no turns', [{ entries: [], ...MORE }]],
  ['adds no turn', [{ entries: [A], ...MORE }, END]],
  [
    'adds no turn',
    [
      { entries: [A, B], ...MORE },
      { entries: [A, B], ...END },
    ],
  ],
  [
    'end before its latest turn',
    [
      { entries: [A], latest_entry: C, ...MORE },
      { entries: [], ...END },
    ],
  ],
  ['names no next one', [{ entries: [A], latest_entry: C, has_next_page: true }]],
])('no part of a thread is stored when the error is "%s" (case %#)', async (reason, pages) => {
  const { world, run } = await exportPages(pages);

  expect(run.stdout + run.stderr).toContain(reason);
  expect(world.folders().size).toBe(0);
});

test('threads whose plain replies come as blocks are complete, at the usual cost', async () => {
  const world = await createWorld({ scale: 10_000, plainIsBlocks: true });
  const turns = [{ question: 'Why?', answer: 'The Moon pulls.' }];
  const threads = ['search', 'computer'].map((mode) => world.sim.library.add({ mode, turns }));

  expect((await world.export('sync')).code).toBe(0);
  for (const thread of threads) expect(world.read(thread)).toContain('The Moon pulls.');
  expect(world.sim.requests('thread', 'blocks')).toHaveLength(3);
  expect((await world.export('status', '--check')).code).toBe(0);
});
