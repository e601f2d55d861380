import { hash } from 'node:crypto';
import {
  appendFileSync,
  cpSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Archive } from '../../src/archive/archive.ts';
import { SearchIndex } from '../../src/search/search-index.ts';
import { madeSample } from '../support/samples.js';
import { archiveOf, saying } from './support.js';

const cacheOf = (world) => join(world.env.XDG_CACHE_HOME, 'pplx-export');
const indexFile = (world) => join(cacheOf(world), readdirSync(cacheOf(world))[0], 'search.sqlite');
const logFile = (world) => join(world.out, 'index/changes.log');

/** Changes a thread behind the back of the change log, and makes its record agree. */
function tamper(folder, from, to) {
  const path = join(folder, 'raw_entries.json');
  writeFileSync(path, readFileSync(path, 'utf8').replaceAll(from, to));
  const record = JSON.parse(readFileSync(join(folder, 'thread.json'), 'utf8'));
  const raw_files = { 'raw_entries.json': hash('sha256', readFileSync(path)).slice(0, 16) };
  writeFileSync(join(folder, 'thread.json'), JSON.stringify({ ...record, raw_files, markdown_revision: 1 }));
}

/** Copies a thread's folder under new UUIDs. */
function multiply(folder, copies) {
  const record = JSON.parse(readFileSync(join(folder, 'thread.json'), 'utf8'));
  for (let number = 0; number < copies; number++) {
    const copy = `${folder}_${number}`;
    cpSync(join(folder, 'raw_entries.json'), join(copy, 'raw_entries.json'));
    writeFileSync(join(copy, 'thread.json'), JSON.stringify({ ...record, web_uuid: `copy-${number}` }));
  }
}

test('the index follows sync, import and re-render', async () => {
  const { world, threads, succeed, titles } = await archiveOf('apples', 'pears');
  expect(await titles('apples')).toEqual(['Note 0']);

  threads[0].appendTurn({ answer: 'quinces' });
  threads[0].rename('Orchard');
  world.sim.library.add(saying('quinces', { title: 'Jam' }));
  await succeed('batch');
  expect((await titles('quinces')).sort()).toEqual(['Jam', 'Orchard']);

  await succeed('import', madeSample('council'));
  expect(await titles('instrument', '--mode', 'council')).toEqual(['A first instrument']);

  tamper(world.folderOf(threads[1]), 'pears', 'plums');
  await succeed('re-render');
  expect([await titles('pears'), await titles('plums')]).toEqual([[], ['Note 1']]);
});

test('searching writes nothing to the archive, and the index is private', async () => {
  const { world, titles } = await archiveOf('apples');
  const before = world.snapshot({ mtimes: true });
  await titles('apples');
  expect(world.snapshot({ mtimes: true })).toEqual(before);
  expect(statSync(dirname(indexFile(world))).mode & 0o777).toBe(0o700);
});

test('only logged threads are read again, unless the log was cut or replaced', async () => {
  const { world, threads, succeed, titles } = await archiveOf('apples', 'pears');
  const [unlogged, logged] = threads;
  const changeLogged = async () => {
    logged.appendTurn({ answer: 'quinces' });
    await succeed('export', logged.uuid);
    expect(await titles('quinces')).toEqual(['Note 1']);
  };
  await titles('apples');
  await changeLogged();
  tamper(world.folderOf(unlogged), 'apples', 'plums');
  await changeLogged();
  expect(await titles('plums')).toEqual([]);

  writeFileSync(logFile(world), 'another log\n'.repeat(100));
  expect(await titles('plums')).toEqual(['Note 0']);
  tamper(world.folderOf(unlogged), 'plums', 'figs');
  rmSync(logFile(world));
  expect(await titles('figs')).toEqual(['Note 0']);
});

test('folders that are moved, copied, replaced or removed by hand are noticed', async () => {
  const { world, threads, hits } = await archiveOf('apples');
  const paths = async (word) => (await hits(word)).map(({ path }) => path && dirname(path));
  const folder = world.folderOf(threads[0]);
  const [backup, twin] = [join(world.dir, 'backup'), join(world.out, 'old/search/twin')];
  rmSync(logFile(world));
  expect(await paths('apples')).toEqual([folder]);

  cpSync(folder, twin, { recursive: true });
  expect(await paths('apples')).toEqual([folder]);
  renameSync(folder, backup);
  expect(await paths('apples')).toEqual([twin]);

  tamper(backup, 'apples', 'plums');
  rmSync(twin, { recursive: true });
  renameSync(backup, twin);
  expect(await paths('plums')).toEqual([twin]);
  rmSync(join(world.out, 'old'), { recursive: true });
  expect(await paths('apples')).toEqual([null]);
});

test('a damaged thread is named, is searched by its Markdown, and is read again once mended', async () => {
  const { world, threads, succeed } = await archiveOf('apples', 'apples too');
  const raw = join(world.folderOf(threads[0]), 'raw_entries.json');
  const intact = readFileSync(raw);
  writeFileSync(raw, '{');
  writeFileSync(join(dirname(dirname(raw)), 'my notes.md'), 'No thread');
  const damaged = await succeed('search', 'apples', '--json');
  expect(damaged.json.hits).toHaveLength(2);
  expect(damaged.stderr.match(/^Search may.*/gm)).toEqual([
    `Search may miss text in ${dirname(raw)}: raw_entries.json is damaged`,
  ]);

  writeFileSync(raw, intact);
  expect((await succeed('search', 'apples')).stderr).toBe('');
});

test("a report of which the Python tool's file is the only copy is searched", async () => {
  const { world, threads, hits } = await archiveOf('apples');
  writeFileSync(join(world.folderOf(threads[0]), 'report.md'), '# Grafting\n\nUse a scion.');
  expect(await hits('scion')).toMatchObject([{ found_in: 'report' }]);
});

test.each([
  ['deleted', () => undefined],
  ['emptied', () => ''],
  ['overwritten', () => 'not a database '.repeat(500)],
  ['cut short', (bytes) => bytes.subarray(0, bytes.length / 2)],
  ['scrambled after its first page', (bytes) => bytes.fill(0x55, 4096)],
  ['scrambled near its end', (bytes) => bytes.fill(0x55, bytes.length - 7 * 4096)],
])('an index that was %s is built anew', async (_, damage) => {
  const { world, succeed } = await archiveOf('apples');
  // A process of its own, whose end moves SQLite's write-ahead log into the file.
  await world.start(world.signedIn(['search', 'apples'])).done;
  const path = indexFile(world);
  const content = damage(readFileSync(path));
  rmSync(dirname(path), { recursive: true });
  if (content !== undefined) world.write(path, content);

  const { json, stderr } = await succeed('search', 'apples', '--json');
  expect([json.hits.length, stderr]).toEqual([1, 'Building the search index\n']);
});

test('a killed build is finished by the next commands, even when they all start at once', async () => {
  const { world, threads, succeed } = await archiveOf('apples');
  multiply(world.folderOf(threads[0]), 500);
  const killed = world.start(world.signedIn(['list']));
  await killed.printed(/Indexing 501 threads/);
  killed.child.kill('SIGKILL');
  await killed.done;

  const runs = await Promise.all([1, 2, 3].map(() => succeed('search', 'apples', '--limit', '0', '--json')));
  expect(runs.map(({ json }) => json.hits.length)).toEqual([501, 501, 501]);
});

test('an index that stays open sees changes, and survives the loss of its file', async () => {
  const { world, threads } = await archiveOf(saying('apples', { space: 'Fruit' }), 'pears');
  const archive = new Archive(world.out, join(world.env.XDG_STATE_HOME, 'pplx-export'));
  const index = new SearchIndex(archive, cacheOf(world));
  onTestFinished(() => index.close());
  const read = (queries) => index.read({ report() {}, signal: new AbortController().signal }, queries);
  const count = (word) => read(() => index.search(word).length);
  expect(await read(() => index.facets())).toMatchObject({
    spaces: [{ title: 'Fruit', count: 1 }],
    modes: [{ mode: 'search', count: 2 }],
    accounts: [{ account: 'alice', count: 2 }],
  });

  // A folder may be logged before its files are written.
  const { folder } = index.find(threads[0].uuid);
  appendFileSync(logFile(world), `${folder.slice(world.out.length + 1)}\n`);
  await read(() => {});
  world.write(join(folder, 'thread.json'), JSON.stringify({ ...world.readJson(threads[0]), title: 'Cider' }));
  expect(await count('cider')).toBe(1);

  rmSync(cacheOf(world), { recursive: true });
  expect(await Promise.all([count('apples'), count('pears')])).toEqual([1, 1]);
});
