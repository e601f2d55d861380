// Do I have everything?
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';
import { interruptAt, syncEveryAccount } from '../upkeep/support.js';
import { serve } from '../viewer/reader.js';
import {
  ALWAYS,
  age,
  archived,
  expectComplete,
  expectGap,
  gap,
  gaps,
  naming,
  offline,
  online,
  tryOffline,
  trySync,
} from './support.js';

test('threads that are listed and not fetched are gaps in sync, status and verify alike', async () => {
  const world = await createWorld();
  const [left] = world.sim.library.addMany(2);
  const { json } = await trySync(world, '--limit', '1', '--json');
  expect(json.gaps).toEqual([gap('not-fetched', left, { account: 'alice', title: left.title, name: null })]);
  expect(await gaps(world)).toEqual(json.gaps);
  expect(await gaps(world, 'verify')).toEqual(json.gaps);
  expect((await tryOffline(world, 'verify')).stdout).not.toContain('nothing wrong');
  expect((await offline(world, 'status --check', 3)).stdout).toContain('sync');

  await online(world, 'sync');
  await expectComplete(world);
});

test('a missing file is named by status, verify and the reader', async () => {
  const world = await createWorld();
  const thread = world.sim.library.add({ mode: 'computer', files: ['plan.pdf', 'notes.txt'] });
  world.sim.faults.add({ kind: 'download', times: ALWAYS, status: 500 });
  await online(world, 'sync', 3);
  expect(await gaps(world)).toHaveLength(2);
  await expectGap(world, 'file', thread, naming('notes.txt'));
  expect((await offline(world, 'status')).stdout).toContain('plan.pdf');
  expect((await tryOffline(world, 'verify')).stdout).not.toContain('nothing wrong');
  expect((await (await serve(world)).read('/health')).text).toContain('plan.pdf');
});

test('a thread whose row is newer than its copy is behind', async () => {
  const { world, thread } = await archived();
  thread.appendTurn();
  await online(world, 'index');
  await expectGap(world, 'behind', thread);
});

test('no sync for three days is a gap, and no sweep for seven another', async () => {
  const { world } = await archived();
  age(world, 2);
  await expectComplete(world);
  age(world, 4);
  expect(await gaps(world)).toEqual([gap('sync', undefined, { account: 'alice', uuid: null })]);
  age(world, 25);
  expect((await gaps(world)).map(({ kind }) => kind).sort()).toEqual(['sweep', 'sync']);
  await offline(world, 'status --check', 3);
});

test('a sync that was killed is a gap until one finishes', async () => {
  const { world } = await archived();
  await interruptAt(world, 'sync', { kind: 'list', nth: 1 });
  await expectGap(world, 'sync');
  await online(world, 'sync');
  await expectComplete(world);
});

test('status --check exits 4 when the last sync was refused the login', async () => {
  const { world } = await archived();
  world.sim.logins.expire('alice');
  await online(world, 'sync', 4);
  await offline(world, 'status');
  expect((await offline(world, 'status --check', 4)).stdout).toContain('login');

  world.writeCookies(world.sim.logins.signIn('alice'));
  await online(world, 'sync');
  await expectComplete(world);
});

test('an account that was signed out on purpose does not go stale', async () => {
  const { world } = await archived();
  await offline(world, 'logout');
  age(world, 25);
  await expectComplete(world);
});

test('an archive that was only imported does not go stale', async () => {
  const world = await createWorld();
  await offline(world, `import ${world.write('one.json', JSON.stringify(world.sim.library.add().reply()))}`);
  age(world, 25);
  await expectComplete(world);
});

test("status --account says nothing of another account's threads and gaps", async () => {
  const world = await createWorld({ accounts: ['alice', 'bob'] });
  const hers = world.sim.library.add({ title: 'Hers' });
  world.sim.library.add({ title: 'His', account: 'bob' });
  hers.leaveAnswering();
  world.sim.library.add({ title: 'Hers too' });
  await syncEveryAccount(world);

  const { json, stdout } = await offline(world, 'status --account bob --json');
  expect(stdout).not.toContain('Hers');
  expect(json).toMatchObject({ gaps: [], totals: { ok: 1 } });
  await offline(world, 'status --account bob --check');
  await offline(world, 'status --account alice --check', 3);
});

test('the demo ends complete', async () => {
  const world = await createWorld();
  await offline(world, 'demo');
  expect((await gaps(world)).filter(({ final }) => !final)).toEqual([]);
  await offline(world, 'status --check');
});
