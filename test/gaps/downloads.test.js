// What a file host sends in place of a file.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';
import {
  ALWAYS,
  archived,
  edit,
  expectComplete,
  expectGap,
  gap,
  gaps,
  naming,
  offline,
  online,
  pathIn,
  tryOffline,
  trySync,
} from './support.js';

const PDF = '%PDF-1.7 the whole plan';
const PAGE = '<!DOCTYPE html><html><body>Sign in to the hotel network</body></html>';
const PLAN = 'assets/files/plan.pdf';
const withFiles = (...files) => ({ mode: 'computer', files });
const WITH_PLAN = withFiles({ name: 'plan.pdf', content: PDF });

test.each([
  ['a page', { effect: 'html' }, WITH_PLAN],
  ['no bytes', { body: '' }, WITH_PLAN],
  ['fewer bytes than announced', { body: '%PDF-1.7' }, WITH_PLAN],
  ['a page, with no size announced', { effect: 'html' }, withFiles('plan.pdf')],
  ['no bytes, with no size announced', { body: '' }, withFiles('plan.pdf')],
])('%s in place of a file is a gap, and the next sync gets the file', async (_, fault, spec) => {
  const world = await createWorld();
  const thread = world.sim.library.add(spec);
  world.sim.faults.add({ kind: 'download', times: ALWAYS, ...fault });
  await online(world, 'sync', 3);
  expect(existsSync(pathIn(world, thread, PLAN))).toBe(false);
  await expectGap(world, 'file', thread, naming('plan.pdf'));

  world.sim.faults.clear();
  await online(world, 'sync');
  expect(world.read(thread, PLAN)).toMatch(/^%PDF.{5}/s);
  await expectComplete(world);
});

test('a file that really is a page, or really is empty, is saved', async () => {
  const { world, thread } = await archived(
    withFiles({ name: 'site.html', content: PAGE }, { name: '__init__.py', content: '' }),
  );
  expect(world.read(thread, 'assets/files/site.html')).toBe(PAGE);
  expect(world.read(thread, 'assets/files/__init__.py')).toBe('');
  await expectComplete(world);
});

test('verify finds a page that an earlier version kept as a PDF, and it is fetched again', async () => {
  const { world, thread } = await archived(WITH_PLAN);
  const sha256 = createHash('sha256').update(PAGE).digest('hex');
  writeFileSync(pathIn(world, thread, PLAN), PAGE);
  edit(pathIn(world, thread, 'assets/assets_manifest.json'), (text) => {
    const manifest = JSON.parse(text);
    Object.assign(manifest.files[0].versions[0], { size: PAGE.length, sha256 });
    return JSON.stringify(manifest);
  });
  expect((await offline(world, 'verify', 3)).stdout).toContain('plan.pdf');

  await tryOffline(world, 'verify --repair');
  await online(world, 'sync');
  expect(world.read(thread, PLAN)).toBe(PDF);
  await expectComplete(world);
});

test('a file host that says to come back in an hour is left alone, and the threads go on', async () => {
  const world = await createWorld();
  world.sim.library.addMany(3, withFiles('a.pdf', 'b.pdf', 'c.pdf'));
  world.sim.faults.add({ kind: 'download', times: ALWAYS, status: 429, headers: { 'retry-after': '36000' } });
  await online(world, 'sync', 3);
  expect(world.sim.requests('download')).toHaveLength(1);
  expect(world.folders().size).toBe(3);
  expect(await gaps(world)).toEqual(Array(9).fill(gap('file')));
});

test("a file host's short Retry-After is waited out", async () => {
  const world = await createWorld({ scale: 500 });
  world.sim.library.add(withFiles('a.pdf', 'b.pdf'));
  world.sim.faults.add({ kind: 'download', status: 429, headers: { 'retry-after': '200' } });
  await trySync(world);
  await world.export('sync');
  const [refused, next] = world.sim.requests('download');
  expect((next.start - refused.end) * world.scale).toBeGreaterThan(195_000);
  await expectComplete(world);
});

test.each(['sync --force', 'export'])('%s tries a file again after a 404', async (command) => {
  const world = await createWorld();
  const thread = world.sim.library.add(WITH_PLAN);
  world.sim.files.remove('plan.pdf');
  await trySync(world);
  expect(await gaps(world)).toEqual([
    gap('file', thread, { ...naming('plan.pdf'), final: expect.any(Boolean) }),
  ]);

  world.sim.files.set('plan.pdf', PDF);
  await online(world, command === 'export' ? `export ${thread.uuid}` : command);
  expect(world.read(thread, PLAN)).toBe(PDF);
  await expectComplete(world);
});

test('each of many files in one thread is saved once, under its own name', async () => {
  const names = Array.from({ length: 300 }, (_, index) => `file-${index}.txt`);
  const files = names.map((name) => ({ name, content: `All of ${name}` }));
  const { world, thread } = await archived(withFiles(...files), { scale: 20_000 });
  const saved = Object.values(world.snapshot({ only: /assets\/files\// }));
  expect(saved.sort()).toEqual(files.map(({ content }) => content).sort());
  expect(world.sim.requests('download')).toHaveLength(300);
  expect(world.readJson(thread, 'assets/assets_manifest.json').count).toBe(300);
  await expectComplete(world);
});

test('a file that is cut short after a run was killed is not taken for whole', async () => {
  const world = await createWorld();
  const thread = world.sim.library.add(withFiles('notes.txt', 'slow.pdf'));
  const run = world.start(world.signedIn(['sync']));
  let downloads = 0;
  world.sim.onRequest = ({ kind }) => kind === 'download' && ++downloads === 2 && run.child.kill('SIGKILL');
  expect((await run.done).signal).toBe('SIGKILL');

  const path = pathIn(world, thread, 'assets/files/notes.txt');
  const whole = readFileSync(path, 'utf8');
  writeFileSync(path, whole.slice(0, 3));
  await world.export('sync', '--full');
  await expectGap(world, 'file', thread, naming('notes.txt'));
  await world.export('sync', '--full');
  expect(readFileSync(path, 'utf8')).toBe(whole);
});
