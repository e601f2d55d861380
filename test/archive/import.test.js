import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { madeSample } from '../support/samples.js';
import { createWorld } from '../support/world.js';

const TURNS = [
  { question: 'First question?', answer: 'The first answer.' },
  { question: 'Second question?', answer: 'The second answer.' },
];

async function worldWithThread() {
  const world = await createWorld({ scale: 10_000 });
  const thread = world.sim.library.add({ turns: TURNS });
  const save = (name, value) =>
    world.write(join(world.dir, 'in', name), typeof value === 'string' ? value : JSON.stringify(value));
  const importing = (...args) => world.run(['import', ...args, '--out', world.out, '--json']);
  return { world, thread, save, importing };
}

test.each([
  ['a whole reply', (reply) => ({ status: 'success', ...reply })],
  ['{entries}', ({ entries }) => ({ entries })],
  ['a bare array of entries', ({ entries }) => entries],
  ['an array of pages', ({ entries, ...rest }) => entries.map((entry) => ({ ...rest, entries: [entry] }))],
  [
    'a file saved on Windows',
    (reply) => `\ufeff\r\n${JSON.stringify(reply, null, 2).replaceAll('\n', '\r\n')}\r\n`,
  ],
])('%s is imported without a request, and without its token', async (_, shape) => {
  const { world, thread, save, importing } = await worldWithThread();
  const { code, json } = await importing(save('THREAD.JSON', shape(thread.reply('plain'))));
  expect({ code, imported: json.new }).toEqual({ code: 0, imported: 1 });
  expect(world.read(thread)).toMatch(/The first answer[\s\S]*The second answer/);
  expect(JSON.stringify(world.snapshot())).not.toContain('simsecret');
  expect(world.sim.log).toEqual([]);
});

test('pages saved from the newest end are put in order, even without creation times', async () => {
  const { world, thread, save, importing } = await worldWithThread();
  const pages = thread.reply('plain').entries.map(({ created_us, ...entry }) => ({ entries: [entry] }));
  const withoutText = pages.map(({ entries: [{ text, ...entry }] }) => ({ entries: [entry] }));
  await importing(save('pages.json', [...pages.toReversed(), ...withoutText.toReversed()]));
  expect(world.read(thread)).toMatch(/The first answer[\s\S]*The second answer/);
});

test('importing twice changes nothing, in whatever order the copies come', async () => {
  const { world, thread, save, importing } = await worldWithThread();
  const older = save('b.json', thread.reply('plain'));
  thread.rewriteAnswer(0, 'A rewrite.');
  const newer = save('a.json', thread.reply('plain'));
  await importing(newer, older, madeSample());
  const before = world.snapshot({ mtimes: true });

  expect((await importing(older, newer, madeSample())).json).toMatchObject({ new: 0, updated: 0 });
  expect(world.snapshot({ mtimes: true })).toEqual(before);
  expect(world.read(thread, 'raw_entries.json')).toContain('A rewrite.');
  expect(world.read(thread)).toContain('The first answer.');
});

test('an import never replaces a fuller copy, but completes a lesser one', async () => {
  const { world, thread, save, importing } = await worldWithThread();
  const shorter = save('short.json', thread.reply('plain').entries.slice(0, 1));
  await world.export('batch');
  const before = world.snapshot({ mtimes: true });
  await importing(shorter);
  expect(world.snapshot({ mtimes: true })).toEqual(before);

  thread.appendTurn({ question: 'Third?', answer: 'The third answer.' });
  expect((await importing(save('long.json', thread.reply('plain')))).json.updated).toBe(1);
  expect(world.read(thread)).toContain('The third answer.');
});

test('a rewrite saved as one reply replaces the older answer saved as two', async () => {
  const { world, thread, save, importing } = await worldWithThread();
  save('old/raw_blocks.json', thread.reply('schematized'));
  const older = save('old/raw_entries.json', thread.reply('plain'));
  thread.rewriteAnswer(0, 'A rewrite.');
  const newer = save('new.json', thread.reply('plain'));

  await importing(older, newer);
  expect(world.read(thread)).toMatch(/A rewrite[\s\S]*## Superseded[\s\S]*The first answer/);
  expect((await importing(older, newer)).json).toMatchObject({ updated: 0 });
});

test('a longer copy without times adds its turns, which are not shown as removed', async () => {
  const { world, thread, save, importing } = await worldWithThread();
  await importing(save('short.json', thread.reply('plain')));
  thread.appendTurn({ question: 'Third?', answer: 'The third answer.' });
  const withoutTimes = (key, value) => (/updated|created/.test(key) ? undefined : value);

  await importing(save('long.json', JSON.stringify(thread.reply('plain'), withoutTimes)));
  expect(world.read(thread)).toMatch(/## Turn 3[\s\S]*The third answer/);
});

test('a later sync refreshes an import only if the listing shows it newer or longer', async () => {
  const { world, thread: current, save, importing } = await worldWithThread();
  world.sim.settings.countsTurns = true;
  const [newer, longer] = world.sim.library.addMany(2, () => ({ turns: TURNS }));
  const { entries, ...rest } = longer.reply('plain');
  await importing(
    save('all.json', [
      current.reply('plain'),
      newer.reply('plain'),
      { ...rest, entries: entries.slice(0, 1) },
    ]),
  );
  newer.rewriteAnswer(1, 'A rewrite.');

  await world.export('batch');
  expect(
    world.sim
      .requests('thread')
      .map(({ thread }) => thread)
      .sort(),
  ).toEqual([newer.uuid, longer.uuid].sort());
  expect(world.folders().size).toBe(3);
});

test.each([
  ['robin', [], 'robin'],
  [undefined, ['--account', 'work'], 'work'],
  [undefined, [], 'imported'],
  ['../index', [], '_._index'],
  ['Index', [], 'Index_'],
])('a thread by %s with %j goes under %s', async (author, flags, folder) => {
  const { world, thread, save, importing } = await worldWithThread();
  await importing(
    save(
      't.json',
      thread.reply('plain').entries.map((entry) => ({ ...entry, author_username: author })),
    ),
    ...flags,
  );
  expect(existsSync(join(world.out, folder, 'search'))).toBe(true);
});

test('a file that is no thread is named and skipped, and a broken one makes the exit code 3', async () => {
  const { world, thread, save, importing } = await worldWithThread();
  save('good.json', thread.reply('plain'));
  const other = save('package.json', { name: 'no thread' });
  expect(await importing(join(world.dir, 'in'))).toMatchObject({
    code: 0,
    json: { new: 1, skipped: [other] },
  });

  const broken = [
    save('cut.json', '{"entries": ['),
    save('deep.json', `${'['.repeat(9999)}${']'.repeat(9999)}`),
  ];
  const { code, json } = await importing(join(world.dir, 'in'));
  expect({ code, failed: json.failures.map(({ id }) => id) }).toEqual({ code: 3, failed: broken });
  expect(await importing('nowhere.json')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('nowhere.json'),
  });
});

test.each([
  ['plain', 'schematized'],
  ['schematized', 'plain'],
])('the %s and the %s reply, saved under any names, make one whole copy', async (...forms) => {
  const { world, save, importing } = await worldWithThread();
  const [thread] = world.sim.library.load(madeSample('computer'));
  const files = forms.map((form, index) => save(`${index}.json`, thread.reply(form)));
  await importing(...files);

  const markdown = Object.values(world.snapshot({ only: /\.md$/ })).join();
  expect(markdown).toContain('Bed three is shaded after noon.');
  expect(markdown).toContain('Find the usual last frost date');
  expect(markdown).not.toContain('Superseded');
  const before = world.snapshot({ mtimes: true });
  await importing(...files);
  expect(world.snapshot({ mtimes: true })).toEqual(before);
});
