// When the service is down, and when only one thread is at fault.
import { mkdirSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';
import {
  ALWAYS,
  archived,
  expectComplete,
  expectGap,
  gaps,
  online,
  pathIn,
  requested,
  trySync,
} from './support.js';

const QUICK = { scale: 5000 };
const cloudflare = (status) => ({ status, body: '<!DOCTYPE html><title>Connection timed out</title>' });
const RETRIED = {
  408: { status: 408 },
  520: cloudflare(520),
  522: cloudflare(522),
  524: cloudflare(524),
  530: cloudflare(530),
};
const PORTALS = {
  "a portal's page": { effect: 'html' },
  'a redirect': { status: 302, body: '', headers: { location: '/login' } },
};

async function down(threads, fault) {
  const world = await createWorld(QUICK);
  world.sim.library.addMany(threads);
  world.sim.faults.add({ kind: 'thread', times: ALWAYS, ...fault });
  return world;
}

test.each(Object.keys(RETRIED))(
  'HTTP %s is backed off from, and stops the run at the third thread',
  async (status) => {
    const world = await down(6, RETRIED[status]);
    const { json } = await online(world, 'sync --json', 3);
    expect(requested(world, 'thread')).toHaveLength(9);
    expect(json.stopped).toMatch(/\w/);
    expect(world.pacingViolations()).toEqual([]);
  },
);

test.each(Object.keys(PORTALS))('%s for three threads in a row stops the run', async (name) => {
  const world = await down(6, PORTALS[name]);
  const { json } = await online(world, 'sync --json', 3);
  expect(new Set(requested(world, 'thread')).size).toBe(3);
  expect(json.stopped).toMatch(/\w/);
});

test.each([
  [4, '522', RETRIED[522]],
  [4, "a portal's page", PORTALS["a portal's page"]],
  [4, 'resets', { effect: 'reset' }],
  [2, '503', { status: 503 }],
  [2, 'a redirect', PORTALS['a redirect']],
  [1, '522', RETRIED[522]],
  [1, "a portal's page", PORTALS["a portal's page"]],
])('with %i threads, four runs that meet %s count against none of them', async (threads, _, fault) => {
  const world = await down(threads, fault);
  for (let run = 0; run < 4; run++) await online(world, 'sync', 3);
  world.sim.faults.clear();
  await online(world, 'sync');
  expect(world.folders().size).toBe(threads);
  await expectComplete(world);
});

test('a thread that keeps failing alone is a gap, even while it rests', async () => {
  const world = await createWorld(QUICK);
  const [bad] = world.sim.library.addMany(2);
  world.sim.faults.add({ thread: bad, times: ALWAYS, status: 500 });
  for (let run = 0; run < 3; run++) await online(world, 'sync', 3);
  const { stdout } = await trySync(world);
  expect(requested(world, 'thread')).toEqual([]);
  expect(stdout).toMatch(/gap|missing|lack|failing/i);
  await expectGap(world, 'failing', bad);
});

test('a thread that cannot be written is named, its raw is stored, and the run goes on', async () => {
  const { world, thread } = await archived();
  const older = world.sim.library.add();
  const blocked = pathIn(world, thread, 'conversation.md');
  rmSync(blocked);
  mkdirSync(`${blocked}/mine`, { recursive: true });
  thread.appendTurn({ answer: 'narwhal' });

  const { stdout } = await online(world, 'sync', 3);
  expect(stdout).toContain('Tea');
  expect(world.read(thread, 'raw_entries.json')).toContain('narwhal');
  expect(world.read(older)).toContain(older.title);
  await expectGap(world, expect.stringMatching(/failing|damaged/), thread);

  rmSync(blocked, { recursive: true });
  await online(world, 'sync');
  expect(world.read(thread)).toContain('narwhal');
  await expectComplete(world);
});

test('an answer of a million citations stops no run', async () => {
  const world = await createWorld({ scale: 100 });
  const older = world.sim.library.add();
  const sources = [{ name: 'Long', url: `https://example.com/${'a'.repeat(580)}` }];
  const huge = world.sim.library.add({ turns: [{ answer: '[1]'.repeat(1e6), sources }] });
  await trySync(world);
  expect(world.read(older)).toContain(older.title);
  expect(world.read(huge, 'raw_entries.json').length).toBeGreaterThan(3e6);
  expect((await gaps(world)).filter(({ uuid }) => uuid !== huge.uuid)).toEqual([]);
});

test('a reply that drips for ever is given up, and asked for again', async () => {
  const world = await createWorld(QUICK);
  world.sim.library.addMany(2);
  world.sim.faults.add({ kind: 'thread', effect: 'drip' });
  const ended = await Promise.race([
    world.export('sync'),
    sleep(30_000, { code: 'still running' }, { ref: false }),
  ]);
  expect(ended.code, ended.stderr).toBe(0);
  expect(world.folders().size).toBe(2);
});
