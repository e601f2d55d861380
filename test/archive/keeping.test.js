import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';

const TURNS = [
  { question: 'First question?', answer: 'The original answer.' },
  { question: 'Second question?', answer: 'The second answer.' },
];

async function archivedThread(spec = {}) {
  const world = await createWorld({ scale: 10_000, countsTurns: true });
  const thread = world.sim.library.add({ turns: TURNS, ...spec });
  await world.export('batch');
  const path = (name) => join(world.folderOf(thread), name);
  const reRender = (...flags) => world.run(['re-render', '--out', world.out, '--json', ...flags]);
  return { world, thread, path, reRender };
}

test.each(['search', 'council', 'computer'])(
  'rewritten answers and removed turns of a %s thread stay readable',
  async (mode) => {
    const { world, thread, path } = await archivedThread({ mode });
    const original = world.read(thread, 'raw_entries.json');
    thread.rewriteAnswer(0, 'A first rewrite.');
    await world.export('batch');
    thread.rewriteAnswer(0, 'A second rewrite.');
    thread.removeTurn(1);
    await world.export('batch');

    for (const text of [
      'The original answer.',
      'A first rewrite.',
      'A second rewrite.',
      'Second question?',
      'The second answer.',
    ]) {
      expect(world.read(thread)).toContain(text);
    }
    const versions = readdirSync(path('.versions'));
    expect(versions).toHaveLength(2);
    expect(world.read(thread, `.versions/${versions[0]}/raw_entries.json`)).toBe(original);
    expect(world.readJson(thread).n_turns).toBe(1);
  },
);

test('a thread that only grew keeps no version, and its old turns are not rewritten', async () => {
  const { world, thread, path } = await archivedThread({ mode: 'study' });
  const before = world.snapshot({ mtimes: true, only: /turn_0001/ });
  thread.appendTurn();
  await world.export('batch');
  expect(existsSync(path('.versions'))).toBe(false);
  expect(world.snapshot({ mtimes: true, only: /turn_0001/ })).toEqual(before);
});

test('each hand edit is kept under a visible name, and the run says so', async () => {
  const { world, thread, path } = await archivedThread();
  for (const [note, kept] of [
    ['My first note', 'conversation.edited.md'],
    ['My second note', 'conversation.edited_2.md'],
  ]) {
    appendFileSync(path('conversation.md'), note);
    thread.appendTurn();
    expect((await world.export('batch')).stdout).toContain(path(kept));
    expect(world.read(thread, kept)).toContain(note);
  }
  expect(world.read(thread, 'conversation.edited.md')).toContain('My first note');
  expect(world.read(thread)).not.toContain('note');
});

test('other line ends are no hand edit', async () => {
  const { world, thread, path, reRender } = await archivedThread();
  writeFileSync(path('conversation.md'), world.read(thread).replaceAll('\n', '\r\n'));
  expect((await reRender()).json).toMatchObject({ unchanged: 1 });
  thread.appendTurn();
  expect((await world.export('batch', '--json')).json.kept_edits).toEqual([]);
});

test("Markdown that has lost its hash is kept as an edit, and the user's files and keys stay", async () => {
  const { world, thread, path, reRender } = await archivedThread();
  writeFileSync(path('conversation.md'), '# From another tool');
  writeFileSync(path('notes.md'), 'Mine');
  writeFileSync(path('thread.json'), JSON.stringify({ ...world.readJson(thread), stars: 5 }));
  await reRender();
  thread.appendTurn();
  await world.export('batch');

  expect(Object.values(world.snapshot({ only: /\.edited/ }))).toEqual(['# From another tool']);
  expect(world.read(thread, 'notes.md')).toBe('Mine');
  expect(world.readJson(thread).stars).toBe(5);
});

test('re-render rebuilds the same Markdown offline, and touches nothing the second time', async () => {
  const { world, thread, path, reRender } = await archivedThread({
    mode: 'deep-research',
    files: ['chart.png'],
  });
  thread.rewriteAnswer(0, 'A rewrite.');
  await world.export('batch');
  const derived = { only: /(?<!files\/.*)\.md$|sources\.json$/ };
  const expected = world.snapshot(derived);
  for (const file of Object.keys(expected)) rmSync(join(world.out, file));
  world.sim.log.length = 0;

  expect((await reRender('--dry-run')).json.changed).toEqual(Object.keys(expected).sort());
  expect(existsSync(path('conversation.md'))).toBe(false);
  await reRender();
  expect(world.snapshot(derived)).toEqual(expected);

  const before = world.snapshot({ mtimes: true });
  expect((await reRender('--thread-json')).json).toMatchObject({ updated: 0, unchanged: 1 });
  expect(world.snapshot({ mtimes: true })).toEqual(before);
  expect(world.sim.log).toEqual([]);
});

test.each([3, 420])(
  'among %d threads, damaged ones are named, keep their Markdown and stop nothing',
  async (count) => {
    const world = await createWorld({ scale: 1e5 });
    const [cut, lost, healthy] = world.sim.library.addMany(count, () => ({ turns: 1 }));
    await world.export('batch');
    const folders = world.folders();
    const path = (thread, name) => join(folders.get(thread.uuid), name);
    writeFileSync(path(cut, 'raw_entries.json'), '{"entries": [');
    rmSync(path(lost, 'raw_entries.json'));
    rmSync(path(healthy, 'conversation.md'));
    const markdown = readFileSync(path(cut, 'conversation.md'), 'utf8');

    const { code, json } = await world.run(['re-render', '--out', world.out, '--json']);

    expect({ code, updated: json.updated, unchanged: json.unchanged }).toEqual({
      code: 3,
      updated: 1,
      unchanged: count - 3,
    });
    expect(json.failures.map(({ id }) => id).sort()).toEqual([path(cut, ''), path(lost, '')].sort());
    expect(readFileSync(path(cut, 'conversation.md'), 'utf8')).toBe(markdown);
    expect(existsSync(path(lost, 'conversation.md'))).toBe(true);
  },
);
