import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';

const stateOf = (world) => JSON.parse(readFileSync(join(world.out, 'index', 'batch_state.json'), 'utf8'));

test("two accounts at once never overlap or shorten a pause, and keep each other's state (P7, P10)", async () => {
  const world = await createWorld({ scale: 150, accounts: ['alice', 'bob'], latency: 10 });
  world.sim.library.addMany(16, (index) => ({
    account: index % 2 ? 'alice' : 'bob',
    mode: index % 3 ? 'search' : 'study',
  }));
  const bobsCookies = world.writeCookies(world.sim.logins.signIn('bob'), join(world.dir, 'bob.txt'));

  const runs = await Promise.all([
    world.export('batch'),
    world.run(['batch', '--cookies', bobsCookies, '--out', world.out]),
  ]);

  expect(runs.map(({ code }) => code)).toEqual([0, 0]);
  expect(world.pacingViolations()).toEqual([]);
  expect(Object.values(stateOf(world)).map(({ status }) => status)).toEqual(Array(16).fill('ok'));
  expect(runs.map(({ stderr }) => stderr).join()).toMatch(/Waiting for pplx-export batch \(process \d+\)/);
});

test('an export gets through during a batch, and a second batch exits 3 at once (P10)', async () => {
  const world = await createWorld({ scale: 50 });
  const [oldest] = world.sim.library.addMany(20, () => ({}));
  const batch = world.start(world.signedIn(['batch']));
  await batch.printed(/\[2\/20\]/);

  const [second, single] = await Promise.all([world.export('batch'), world.export('export', oldest.uuid)]);

  expect(second).toMatchObject({ code: 3, stderr: expect.stringContaining('already running') });
  expect(single.code, single.stderr).toBe(0);
  expect((await batch.done).code).toBe(0);
  expect(world.sim.requests('probe')).toHaveLength(2);
  expect(world.sim.requests('thread')).toHaveLength(20);
  expect(world.folders().size).toBe(20);
  expect(Object.keys(stateOf(world))).toHaveLength(20);
  expect(world.pacingViolations()).toEqual([]);
});

test('a kill does not shorten a backoff (P10)', async () => {
  const world = await createWorld({ scale: 40 });
  world.sim.library.add({});
  world.sim.faults.add({ kind: 'list', status: 429 });
  const first = world.start(world.signedIn(['batch']));
  await first.printed(/backing off/);
  first.child.kill('SIGKILL');
  await first.done;

  expect((await world.export('batch')).code).toBe(0);
  const [, limited, next] = world.sim.requests();
  expect(next.start - limited.end).toBeGreaterThanOrEqual(48_000 / 40);
});

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
])('%s saves and exits %d, and the next run fills the gap (C1)', async (signal, code) => {
  const world = await createWorld();
  world.sim.library.addMany(5, () => ({}));
  world.sim.faults.add({ kind: 'thread', skip: 2, effect: 'stall' });
  const run = world.start(world.signedIn(['batch']));
  await run.printed(/\[3\/5\]/);
  run.child.kill(signal);

  expect(await run.done).toMatchObject({ code, stdout: expect.stringContaining('3 threads still to fetch') });
  expect(Object.keys(stateOf(world))).toHaveLength(2);
  world.sim.faults.clear();
  expect((await world.export('batch', '--json')).json).toMatchObject({ new: 3, unchanged: 2 });
});

test('a kill before any one write to the archive changes nothing about the end result (C1)', async () => {
  const preload = join(import.meta.dirname, 'kill-at-write.cjs');
  const markdownAndFiles = /\.md$|assets\/files\//;

  const world = await createWorld({ scale: 1e5, countsTurns: true });
  const edited = world.sim.library.add({ mode: 'study', turns: 2 });
  await world.export('batch');
  const start = join(world.dir, 'start');
  cpSync(world.out, start, { recursive: true });
  edited.rewriteAnswer(0, 'A rewritten answer.');
  edited.removeTurn(1);
  world.sim.library.add({ mode: 'computer', turns: 1, files: ['plan.pdf'] });

  async function resultWithKillAt(write) {
    rmSync(world.out, { recursive: true });
    cpSync(start, world.out, { recursive: true });
    const env = {
      NODE_OPTIONS: `--require "${preload}"`,
      KILL_AT_WRITE: String(write),
      KILL_UNDER: world.out,
    };
    const { signal } = await world.run(world.signedIn(['batch']), { env });
    const last = await world.export('batch');
    expect(last.code, last.stderr).toBe(0);
    expect(Object.values(stateOf(world)).map(({ status }) => status)).toEqual(['ok', 'ok']);
    return { killed: signal === 'SIGKILL', files: world.snapshot({ only: markdownAndFiles }) };
  }

  const { files: undisturbed } = await resultWithKillAt(0);
  let write = 1;
  for (let killed = true; killed; write++) {
    const result = await resultWithKillAt(write);
    expect(result.files, `killed before write ${write}`).toEqual(undisturbed);
    killed = result.killed;
  }
  expect(write).toBeGreaterThan(20);
}, 400_000);

test('a closed pipe does not end a run', async () => {
  const world = await createWorld();
  world.sim.library.addMany(3, () => ({}));
  const run = world.start(world.signedIn(['batch']));
  run.child.stdout.destroy();
  run.child.stderr.destroy();
  expect((await run.done).code).toBe(0);
  expect(world.folders().size).toBe(3);
});
