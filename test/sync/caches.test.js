// What a run takes on trust to save time must never outweigh the folders, in whatever order files arrive.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { Archive } from '../../src/archive/archive.ts';
import { Catalog } from '../../src/archive/state/catalog.ts';
import { archiveOf, saying } from '../search/support.js';
import { offline, online } from '../upkeep/support.js';

const STATE = 'index/batch_state.json';
const fetched = (world) => world.sim.requests('thread').map(({ thread }) => thread);

/** A second machine, with its own state and its own copy of the archive. Files get there by `deliver`. */
function otherMachine(world) {
  const [out, home] = [join(world.dir, 'copy'), join(world.dir, 'other home')];
  const env = { XDG_STATE_HOME: join(home, 'state'), XDG_CACHE_HOME: join(home, 'cache') };
  const run = (...args) => world.run([...args, '--cookies', world.cookies, '--out', out], { env });
  return {
    out,
    run,
    deliver: (path) =>
      cpSync(join(world.out, path), join(out, path), { recursive: true, preserveTimestamps: true }),
    hits: async (word) => (await run('search', word, '--json')).json.hits.filter(({ path }) => path).length,
  };
}

/** Six threads that both machines have, each of which then gets an answer that only the first has. */
async function oneSyncApart({ delivered = '.' } = {}) {
  const { world, threads, succeed } = await archiveOf(...Array(6).fill('apples'));
  const other = otherMachine(world);
  other.deliver(delivered);
  expect(await other.hits('apples')).toBe(6);
  for (const thread of threads) thread.appendTurn({ answer: 'dunlin' });
  await succeed('batch');
  return { world, threads, other };
}

test('search finds the threads that arrive after index/, one by one', async () => {
  const { world, threads, other } = await oneSyncApart();
  other.deliver('index');
  expect(await other.hits('dunlin')).toBe(0);
  other.deliver(world.folderOf(threads[5]).slice(world.out.length));
  expect(await other.hits('dunlin')).toBe(1);
  other.deliver('alice');
  expect(await other.hits('dunlin')).toBe(6);
});

test('search finds the threads that arrive without index/', async () => {
  const { other } = await oneSyncApart({ delivered: 'alice' });
  other.deliver('alice');
  expect(await other.hits('dunlin')).toBe(6);
});

test.each(['sync', 'status --check', 'verify', 're-render'])(
  '`%s` makes search agree with files that the log does not tell of, and builds no index',
  async (command) => {
    const { world, threads, titles } = await archiveOf(...Array(6).fill('apples'));
    await world.export(...command.split(' '));
    expect(existsSync(join(world.env.XDG_CACHE_HOME, 'pplx-export'))).toBe(false);

    const other = otherMachine(world);
    other.deliver('.');
    expect(await titles('dunlin')).toEqual([]);
    // The newest thread was fetched first, so it is not among the last lines of the log, which search watches.
    threads[5].appendTurn({ answer: 'dunlin' });
    await other.run('batch');
    const folder = world.folderOf(threads[5]);
    cpSync(folder.replace(world.out, other.out), folder, { recursive: true });

    await world.export(...command.split(' '));
    expect(await titles('dunlin')).toEqual(['Note 5']);
  },
);

test('a state that is ahead of the folders makes no thread pass for current', async () => {
  const { world, other } = await oneSyncApart();
  await other.run('status');
  other.deliver('index');
  const { json } = await other.run('status', '--json');
  expect(json.gaps.filter(({ uuid }) => uuid)).toHaveLength(6);

  world.sim.log.length = 0;
  expect((await other.run('batch', '--json')).json).toMatchObject({ updated: 6, unchanged: 0 });
});

test('a state that is behind the folders costs no request, and is corrected', async () => {
  const { world, threads, succeed } = await archiveOf('apples');
  const path = join(world.out, STATE);
  const behind = readFileSync(path);
  threads[0].appendTurn({});
  world.sim.library.add(saying('pears'));
  await succeed('batch');
  const current = JSON.parse(readFileSync(path, 'utf8'));

  writeFileSync(path, behind);
  await online(world, 'batch');
  expect(fetched(world)).toEqual([]);
  expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual(current);
});

test('a running sync uses the folder that another run has made and not yet saved in the state', async () => {
  const { world, threads, succeed } = await archiveOf('apples');
  const [older, newer] = ['pears', 'plums'].map((answer) => world.sim.library.add(saying(answer)));
  const other = otherMachine(world);
  await other.run('export', older.uuid);
  // The sync would now give its folder another name.
  older.rename('Perry');
  newer.rename('Jam');
  const catalog = new Catalog(
    new Archive(world.out, join(world.env.XDG_STATE_HOME, 'pplx-export')),
    () => {},
  );
  world.sim.onRequest = async ({ kind, thread }) => {
    if (kind !== 'thread' || thread !== newer.uuid) return;
    const folder = relative(other.out, world.folders(other.out).get(older.uuid));
    await catalog.track(folder, async () =>
      cpSync(join(other.out, folder), join(world.out, folder), { recursive: true }),
    );
  };

  await succeed('batch');

  expect(readdirSync(join(world.out, 'alice/search'))).toHaveLength(threads.length + 2);
  expect(world.readJson(older).title).toBe('Perry');
});

test('a thread that was purged before it was fetched stays purged when the state is deleted', async () => {
  const { world, hits } = await archiveOf('apples');
  world.sim.library.add({ title: 'Quinces', expired: true });
  await online(world, 'sync');
  const report = async () => [(await offline(world, 'status --json')).json.gaps, await hits('quinces')];
  const before = await report();
  expect(before).toMatchObject([[{ final: true }], [{ title: 'Quinces' }]]);

  rmSync(join(world.out, STATE));
  expect(await report()).toEqual(before);
  await online(world, 'sync');
  expect(fetched(world)).toEqual([]);

  // Release 0.2.0 kept the verdict in the state alone.
  rmSync(join(world.out, 'index/gone_threads.json'));
  await online(world, 'sync');
  rmSync(join(world.out, STATE));
  expect(await report()).toEqual(before);
});

test('a journal that release 0.2.0 left behind does no harm', async () => {
  const { world } = await archiveOf('apples');
  world.write(join(world.out, 'index/.writing/1-0-killed'), 'alice/search/no such folder\n');
  await online(world, 'sync');
  expect(fetched(world)).toEqual([]);
  await offline(world, 'verify');
});
