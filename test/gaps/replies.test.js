// Replies that hold less than the listing promises, or than the archive has.
import { describe, expect, test } from 'vitest';
import { createWorld } from '../support/world.js';
import {
  archived,
  DAY,
  expectComplete,
  expectGap,
  expectKept,
  found,
  gap,
  gaps,
  online,
  requested,
  trySync,
  turnsOf,
} from './support.js';

const THREE = turnsOf('aardvark', 'bison', 'capybara');
const COUNTED = { countsTurns: true };
const REMOVED = /removed turn|## Superseded/i;

describe.each(['search', 'computer'])('in a %s thread', (mode) => {
  test('a first reply with too few turns is a gap until the next run fetches the rest', async () => {
    const world = await createWorld(COUNTED);
    const thread = world.sim.library.add({ mode, turns: THREE });
    thread.standIn = thread.copy(1);
    const { json } = await trySync(world, '--json');
    expect(json.gaps).toEqual([gap('behind', thread)]);
    await expectGap(world, 'behind', thread);

    thread.standIn = undefined;
    await online(world, 'sync');
    await expectKept(world, thread, 'capybara');
    await expectComplete(world);
  });

  test('a thin reply never shows archived turns as removed', async () => {
    const { world, thread } = await archived({ mode, turns: THREE });
    thread.rename('Green tea');
    thread.standIn = thread.copy(1);
    await trySync(world);
    expect(world.read(thread)).not.toMatch(REMOVED);
    await expectKept(world, thread, 'capybara');
    await expectGap(world, 'behind', thread);

    thread.standIn = undefined;
    await online(world, 'sync');
    expect(world.read(thread)).toContain('# Green tea');
    expect(world.read(thread)).not.toMatch(REMOVED);
    await expectComplete(world);
  });
});

test.each([
  ['a new turn', (thread) => thread.appendTurn({ answer: 'narwhal' })],
  ['a rewrite', (thread) => thread.rewriteAnswer(0, 'narwhal')],
])('the reply from before %s is a gap, and is asked for again', async (_, change) => {
  const { world, thread } = await archived({ turns: THREE });
  thread.standIn = thread.copy();
  change(thread);
  await trySync(world);
  await expectGap(world, 'behind', thread);

  thread.standIn = undefined;
  await online(world, 'sync');
  await expectKept(world, thread, 'narwhal');
  await expectComplete(world);
});

test('an answer that comes back empty replaces nothing, and is asked for again', async () => {
  const { world, thread } = await archived({ turns: turnsOf('aardvark') });
  thread.rename('Green tea');
  thread.standIn = thread.copy();
  thread.standIn.rewriteAnswer(0, '');
  await trySync(world);
  await expectKept(world, thread, 'aardvark');
  expect(world.read(thread)).not.toMatch(REMOVED);
  expect(await gaps(world)).toEqual([gap(expect.stringMatching(/behind|no-answer/), thread)]);

  thread.standIn = undefined;
  await online(world, 'sync');
  expect(requested(world, 'thread')).toEqual([thread.uuid]);
  expect(world.read(thread)).not.toMatch(REMOVED);
  await expectComplete(world);
});

test('a first reply with a report but without its answer is asked for again', async () => {
  const { world } = await archived({ turns: turnsOf('aardvark') });
  const thread = world.sim.library.add({ mode: 'deep-research', turns: turnsOf('badger') });
  thread.standIn = thread.copy();
  thread.standIn.rewriteAnswer(0, '');
  await trySync(world);
  expect(await gaps(world)).toEqual([gap('no-answer', thread)]);

  thread.standIn = undefined;
  await online(world, 'sync');
  await expectKept(world, thread, 'badger');
  await expectComplete(world);
});

test('a thin reply that two runs get is believed, and what it lacks stays readable', async () => {
  const { world, thread } = await archived({ turns: THREE }, COUNTED);
  thread.rename('Green tea');
  thread.standIn = thread.copy(2);
  await trySync(world);
  await online(world, 'sync');
  expect(requested(world, 'thread')).toEqual([thread.uuid]);
  await expectKept(world, thread, 'capybara');
  await expectComplete(world, gap('behind', thread, { final: true }));

  await online(world, 'sync');
  expect(requested(world, 'thread')).toEqual([]);
});

test('two thin replies that differ confirm nothing', async () => {
  const world = await createWorld(COUNTED);
  const thread = world.sim.library.add({ turns: THREE });
  for (const turns of [2, 1]) {
    thread.standIn = thread.copy(turns);
    await trySync(world);
  }
  await expectGap(world, 'behind', thread);
  expect(world.read(thread)).not.toMatch(REMOVED);
});

test('an answer that two runs lack is a final gap, named and not asked for again', async () => {
  const world = await createWorld();
  const thread = world.sim.library.add({ title: 'Silence', turns: turnsOf('aardvark', '') });
  await trySync(world);
  expect(await gaps(world)).toEqual([gap(expect.stringMatching(/behind|no-answer/), thread)]);

  await online(world, 'sync');
  const { stdout } = await expectComplete(world, gap('no-answer', thread, { final: true }));
  expect(stdout).toContain('Silence');
  await online(world, 'sync');
  expect(requested(world, 'thread', 'blocks')).toEqual([]);
});

test('a row that counts fewer turns than the reply has proves nothing', async () => {
  const world = await createWorld();
  const thread = world.sim.library.add({ turns: THREE });
  thread.standIn = thread.copy();
  thread.turns.length = 1;
  await online(world, 'sync');
  expect(await found(world, 'capybara')).toEqual([thread.uuid]);
  await expectComplete(world);
});

test('a turn that the user really removed is no gap, if the row counts it', async () => {
  const { world, thread } = await archived({ turns: THREE }, COUNTED);
  thread.removeTurn(2);
  await online(world, 'sync');
  await expectKept(world, thread, 'capybara');
  await expectComplete(world);
});

test('without a count, a removed turn is believed when two runs lack it', async () => {
  const { world, thread } = await archived({ turns: THREE });
  thread.removeTurn(2);
  await trySync(world);
  await expectGap(world, 'behind', thread);

  await online(world, 'sync');
  expect(world.read(thread)).toMatch(REMOVED);
  await expectKept(world, thread, 'capybara');
  await expectComplete(world);
});

test('a row that counts a turn too many ends as a final gap', async () => {
  const world = await createWorld(COUNTED);
  const thread = world.sim.library.add({ turns: THREE });
  thread.standIn = thread.copy(2);
  await trySync(world);
  await online(world, 'sync');
  await expectComplete(world, gap('behind', thread, { final: true }));
});

test('a turn that has been unanswered for days is believed by the second run', async () => {
  const world = await createWorld();
  const thread = world.sim.library.add({ time: Date.now() - 4 * DAY });
  thread.leaveAnswering();
  await online(world, 'sync');
  await online(world, 'sync');
  await expectComplete(world, gap('no-answer', thread, { final: true }));

  await online(world, 'sync');
  expect(requested(world, 'thread')).toEqual([]);
});

test('a thread that is still answering is a gap until it has finished', async () => {
  const world = await createWorld();
  const thread = world.sim.library.add({ time: Date.now() });
  thread.leaveAnswering();
  await online(world, 'sync');
  await online(world, 'sync');
  await expectGap(world, 'behind', thread);

  thread.finishAnswering();
  await online(world, 'sync');
  await expectComplete(world);
});

test('a second reply that fails is a gap until a sync gets it', async () => {
  const world = await createWorld();
  const thread = world.sim.library.add({ mode: 'council' });
  world.sim.faults.add({ kind: 'blocks', status: 404 });
  await trySync(world);
  await expectGap(world, 'second-reply', thread);

  await online(world, 'sync');
  await expectComplete(world);
});
