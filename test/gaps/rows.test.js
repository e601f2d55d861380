// A row of the list and the thread's reply are stamped apart, and either can move without the other.
import { describe, expect, test } from 'vitest';
import { importWorld, officialThread } from '../import/support.js';
import { hasRealSamples, realSample } from '../support/samples.js';
import { createWorld } from '../support/world.js';
import {
  archived,
  expectComplete,
  expectGap,
  expectKept,
  gap,
  kinds,
  offline,
  online,
  requested,
  turnsOf,
} from './support.js';

const REMOVED = /removed turn|## Superseded/i;

/** The threads that a successful run reads. */
async function readBy(world, command = 'sync') {
  await online(world, command);
  return requested(world, 'thread');
}

describe.each([82, 27_000, -27_000])('with a row %i ms after its reply', (rowOffset) => {
  async function worldWithThread() {
    const world = await createWorld();
    return { world, thread: Object.assign(world.sim.library.add({ turns: 2 }), { rowOffset }) };
  }

  test('a thread is fetched once for each change, and a forced fetch raises no doubt', async () => {
    const { world, thread } = await worldWithThread();
    expect(await readBy(world)).toEqual([thread.uuid]);
    expect(await readBy(world, 'sync --force')).toEqual([thread.uuid]);
    expect(await readBy(world)).toEqual([]);

    thread.appendTurn({ answer: 'narwhal' });
    thread.rowOffset = rowOffset;
    expect(await readBy(world)).toEqual([thread.uuid]);
    expect(await readBy(world)).toEqual([]);
    expect(world.read(thread)).toContain('narwhal');
    await expectComplete(world);
  });

  test('a thread that was exported singly is not fetched again until it changes', async () => {
    const { world, thread } = await worldWithThread();
    await online(world, `export ${thread.uuid}`);
    expect(await readBy(world)).toEqual([]);

    thread.rewriteAnswer(0, 'narwhal');
    expect(await readBy(world)).toEqual([thread.uuid]);
  });

  test('a thread that has left the list is fetched only when its reply is newer', async () => {
    const { world, thread } = await worldWithThread();
    world.sim.library.add();
    await online(world, 'sync');
    thread.unlist();
    expect(await readBy(world, 'sync --full')).toEqual([thread.uuid]);

    thread.rewriteAnswer(0, 'narwhal');
    thread.time = thread.turns[1].time + 1000;
    await online(world, 'sync --full');
    expect(world.read(thread)).toContain('narwhal');
  });
});

test.each([
  ['a new title', (thread) => thread.rename('narwhal')],
  ['a new turn', (thread) => thread.appendTurn({ answer: 'narwhal' })],
])('a reply with %s is believed although only the row has a new time', async (_, change) => {
  const { world, thread } = await archived({ turns: 2 });
  const { time } = thread;
  change(thread);
  Object.assign(thread, { time, rowOffset: thread.time - time });
  await online(world, 'sync');
  expect(world.read(thread)).toContain('narwhal');
  await expectComplete(world);
  expect(await readBy(world)).toEqual([]);
});

describe('a reply that is unchanged although its row moved', () => {
  test.each([
    ['a sync', () => 'sync'],
    ['a single export', ({ uuid }) => `export ${uuid}`],
  ])('after %s is no failure, but a gap until it has caught up', async (_, firstCommand) => {
    const world = await createWorld();
    const thread = world.sim.library.add({ turns: 2 });
    await online(world, firstCommand(thread));
    thread.standIn = thread.copy();
    thread.appendTurn({ answer: 'narwhal' });
    thread.rowOffset = 0;
    for (let run = 0; run < 2; run++) {
      await online(world, 'sync');
      await expectGap(world, 'behind', thread);
    }

    thread.standIn = undefined;
    await online(world, 'sync');
    await expectKept(world, thread, 'narwhal');
    await expectComplete(world);
  });

  test('is read again by two runs and one sweep, and then left alone', async () => {
    const { world, thread } = await archived({ turns: 2 });
    thread.rowOffset += 60_000;
    for (let run = 0; run < 3; run++) expect(await readBy(world)).toEqual([thread.uuid]);
    expect(await readBy(world)).toEqual([]);
    await expectComplete(world, gap('behind', thread, { final: true }));

    expect(await readBy(world, 'sync --full')).toEqual([thread.uuid]);
    await expectComplete(world);
    expect(await readBy(world, 'sync --full')).toEqual([]);
  });

  test('raises no doubt when the change came between the listing and the fetch', async () => {
    const world = await createWorld();
    const thread = world.sim.library.add();
    world.sim.onRequest = ({ kind }) => kind === 'thread' && thread.turns.length === 1 && thread.appendTurn();
    await online(world, 'sync');
    expect(await readBy(world)).toEqual([thread.uuid]);
    await expectComplete(world);
  });
});

describe.each([true, false])(
  'a first reply with less than an import (rows count turns: %s)',
  (countsTurns) => {
    async function importedThenThin() {
      const { world, save, importing } = await importWorld();
      world.sim.settings.countsTurns = countsTurns;
      const turns = turnsOf('aardvark', 'bison', 'capybara').map((turn, index) => ({
        ...turn,
        question: `Which is animal ${index}?`,
      }));
      const thread = world.sim.library.add({ turns });
      const time = new Date(thread.time).toISOString();
      await importing(save('export.json', { conversations: [officialThread({ ...thread, turns, time })] }));
      thread.standIn = thread.copy(1);
      await online(world, 'sync', 3);
      expect(world.read(thread)).toContain('capybara');
      expect(world.read(thread)).not.toMatch(REMOVED);
      await offline(world, 'status --check', 3);
      return { world, thread };
    }

    test('is doubted, and the whole reply then takes the lead', async () => {
      const { world, thread } = await importedThenThin();
      thread.standIn = undefined;
      await online(world, 'sync');
      expect(world.readJson(thread, 'raw_entries.json').entries).toHaveLength(3);
      await expectComplete(world);
    });

    test('is saved when two runs get it, and the imported turns stay in the thread', async () => {
      const { world, thread } = await importedThenThin();
      for (const command of ['sync', 'sync --full']) {
        expect(await readBy(world, command)).toEqual([thread.uuid]);
        expect(world.readJson(thread, 'raw_entries.json').entries).toHaveLength(1);
        expect(world.read(thread)).toContain('capybara');
        expect(world.read(thread)).not.toMatch(REMOVED);
        await expectComplete(world, gap('behind', thread, { final: true }));
      }
    });
  },
);

test.skipIf(!hasRealSamples)(
  'one sync archives the captured threads whole, and the next makes two requests',
  async () => {
    const world = await createWorld();
    const threads = world.sim.library.load(realSample('threads'));
    await online(world, 'sync');
    for (const thread of threads) {
      const ids = world.readJson(thread, 'raw_entries.json').entries.map(({ backend_uuid }) => backend_uuid);
      expect(ids).toEqual(thread.turns.map(({ id }) => id));
      expect(world.readJson(thread).n_turns).toBe(ids.length);
    }
    await expectComplete(world);

    await online(world, 'sync');
    expect(kinds(world)).toEqual(['probe', 'list']);
  },
);
