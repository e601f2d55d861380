import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';
import {
  archived,
  expectNoChange,
  interruptAt,
  kinds,
  offline,
  online,
  requested,
  syncEveryAccount,
  uuids,
  withSavedLogins,
} from './support.js';

async function synced(amount, options) {
  const world = await createWorld(options);
  const threads = world.sim.library.addMany(amount);
  await online(world, 'sync');
  return { world, threads };
}

const statusOf = (world, thread) => archived(world, 'index/batch_state.json')[thread.uuid].status;

test("only the service's own word marks a thread, no file goes, and the checks are paced (P1, E4, E5)", async () => {
  const { world, threads } = await synced(6, { scale: 200 });
  const [deleted, expired, missing, refused, present] = threads;
  deleted.delete();
  expired.expire();
  for (const thread of [expired, missing, refused, present]) thread.unlist();
  missing.missingReads = 9;
  world.sim.faults.add({ thread: refused, times: 9, status: 403, code: 'VIEW_THREAD_NOT_ALLOWED' });
  const content = { only: /^alice\/.*(?<!thread\.json|conversation\.md)$/ };
  const before = world.snapshot(content);

  const { json } = await online(world, 'sync-deleted --online --json', 3);

  expect(json).toMatchObject({ deleted: 1, expired: 1, present: 1 });
  expect(json.failures.map(({ id }) => id).sort()).toEqual(uuids([missing, refused]).sort());
  expect(threads.map((thread) => statusOf(world, thread))).toEqual([
    'deleted',
    'expired',
    'ok',
    'ok',
    'ok',
    'ok',
  ]);
  expect(world.readJson(deleted).remote_deleted).toMatch(/^20.*Z$/);
  expect(world.read(deleted)).toContain('\ngone: deleted\n');
  expect(world.snapshot(content)).toEqual(before);
  expect(world.pacingViolations()).toEqual([]);
  await expectNoChange(world, () => online(world, 'sync-deleted --online', 3));
  expect(requested(world, 'thread').sort()).toEqual(uuids([missing, refused, present]).sort());
});

test('without --online the candidates are only listed', async () => {
  const { world, threads } = await synced(2);
  threads[0].delete();
  await online(world, 'index --full');
  await expectNoChange(world, async () => {
    const { json } = await offline(world, 'sync-deleted --json');
    expect(uuids(json.candidates)).toEqual([threads[0].uuid]);
  });
});

test('a misspelt account is an error, not an account without candidates', async () => {
  const { world } = await synced(1);
  world.writeConfig();
  expect((await offline(world, 'sync-deleted --account alise', 1)).stderr).toContain('no account "alise"');
});

test('an empty list confirms nothing', async () => {
  const { world } = await synced(2);
  world.sim.faults.add({ kind: 'list', times: 9, status: 200, body: [] });
  await expectNoChange(world, () => online(world, 'sync-deleted --online', 3));
  expect(requested(world, 'thread')).toEqual([]);
});

test('sync --check-deleted finds a deletion far down the library, and the contents keep the thread', async () => {
  const { world, threads } = await synced(14, { listPageCap: 8 });
  threads[0].delete();
  await online(world, 'sync');
  expect(statusOf(world, threads[0])).toBe('ok');

  await online(world, 'sync --check-deleted');

  expect(statusOf(world, threads[0])).toBe('deleted');
  expect(archived(world, 'spaces/_no_space.md')).toMatch(/conversation\.md\) .* deleted on Perplexity/);
  await offline(world, 'verify');
});

test('runs with --limit advance past threads that are still there', async () => {
  const { world, threads } = await synced(4);
  for (const thread of threads.slice(0, 3)) thread.unlist();
  const asked = [];
  for (let run = 0; run < 3; run++) {
    await online(world, 'sync-deleted --online --limit 1');
    asked.push(...requested(world, 'thread'));
  }
  expect(asked.sort()).toEqual(uuids(threads.slice(0, 3)).sort());
});

test('a killed check goes on where it stopped (C1)', async () => {
  const { world, threads } = await synced(4);
  for (const thread of threads.slice(0, 3)) thread.delete();
  await interruptAt(world, 'sync-deleted --online', { kind: 'thread', nth: 2 });
  await online(world, 'sync-deleted --online');
  expect(requested(world, 'thread')).toHaveLength(2);
  expect(threads.map((thread) => statusOf(world, thread))).toEqual(['deleted', 'deleted', 'deleted', 'ok']);
});

test('three refusals in a row end the check, with its summary (A2)', async () => {
  const { world, threads } = await synced(6);
  for (const thread of threads.slice(0, 5)) thread.delete();
  world.sim.faults.add({ kind: 'thread', times: 9, status: 401 });
  const { stdout } = await online(world, 'sync-deleted --online', 4);
  expect(requested(world, 'thread')).toHaveLength(3);
  expect(stdout).toContain('2 checks still to do');
});

test("another account's threads are asked about only with its own login (C2)", async () => {
  const world = await createWorld({ accounts: ['alice', 'bob'] });
  world.writeConfig();
  world.sim.library.add();
  const [gone] = world.sim.library.addMany(2, { account: 'bob' });
  const cookies = world.writeCookies(world.sim.logins.signIn('bob'), 'bob.txt');
  const asBob = (...args) =>
    world.run([...args, '--account', 'bob', '--cookies', cookies, '--out', world.out]);
  await asBob('sync');
  gone.delete();
  await asBob('index', '--full');

  await online(world, 'sync-deleted --online --account alice');
  expect(kinds(world)).not.toContain('thread');
  const { json } = await online(world, 'sync-deleted --online --json', 3);
  expect(json.failures).toMatchObject([{ id: 'bob' }]);
  expect(statusOf(world, gone)).toBe('ok');
  expect((await asBob('sync-deleted', '--online')).code).toBe(0);
  expect(statusOf(world, gone)).toBe('deleted');
});

test('a further account is checked on its saved login once it has candidates, and named until then (P1, C2)', async () => {
  const world = await createWorld({ scale: 200, accounts: ['alice', 'bob'] });
  const threads = world.sim.library.addMany(4, (index) => ({ account: index % 2 ? 'bob' : 'alice' }));
  await syncEveryAccount(world);
  threads[1].delete();
  expect((await withSavedLogins(world, 'sync-deleted --online')).stdout).toContain('bob was not listed anew');
  await withSavedLogins(world, 'index --full --account bob');
  threads[0].delete();

  const { json } = await withSavedLogins(world, 'sync-deleted --online --json');

  expect(json).toMatchObject({ deleted: 2, not_listed: [] });
  expect(world.sim.requests('thread').map(({ account }) => account)).toEqual(['alice', 'bob']);
  expect(world.pacingViolations()).toEqual([]);
});
