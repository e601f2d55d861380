// What users, git and synced drives do to an archive.
import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  statSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { createWorld } from '../support/world.js';
import {
  archived,
  edit,
  expectComplete,
  expectKept,
  found,
  gaps,
  offline,
  online,
  readableIn,
  requested,
  tryOffline,
  trySync,
  turnsOf,
} from './support.js';

const frontMatter = (markdown) => parse(markdown.split(/^---$/m)[1]);

test("the user's front matter is carried over, and is no finding", async () => {
  const { world, thread, folder } = await archived();
  edit(join(folder, 'conversation.md'), (text) =>
    text
      .replace('tags:\n', 'rating: 5\ntags:\n  - favourite\n')
      .replace('aliases:\n', 'aliases:\n  - Cuppa\n'),
  );
  await offline(world, 'verify');
  await expectComplete(world);

  thread.appendTurn({ answer: 'narwhal' });
  thread.rename('Green tea');
  await online(world, 'sync');
  await offline(world, 're-render');
  expect(world.read(thread)).toContain('narwhal');
  expect(frontMatter(world.read(thread))).toMatchObject({
    title: 'Green tea',
    rating: 5,
    tags: expect.arrayContaining(['favourite', 'perplexity']),
    aliases: expect.arrayContaining(['Cuppa', 'Green tea']),
  });
  expect(readdirSync(folder).filter((name) => name.includes('edited'))).toEqual([]);
  await offline(world, 'verify');
});

test('a key added to sources.json is carried over, and is no finding', async () => {
  const { world, thread, folder } = await archived();
  edit(join(folder, 'sources.json'), (text) => text.replace('{', '{"checked": true,'));
  await offline(world, 'verify');
  thread.appendTurn();
  await online(world, 'sync');
  expect(world.readJson(thread, 'sources.json')).toMatchObject({ checked: true, count: 4 });
});

test.each([
  ['a thread.json with a stray comma', 'thread.json', (text) => text.replace('{', '{"wombat": 1,,')],
  ['an edit that removes the hash line', 'conversation.md', (text) => text.replace(/<!-- pplx.*/, 'wombat')],
])('%s is kept in sight, and the run says where', async (_, name, change) => {
  const { world, thread, folder } = await archived();
  edit(join(folder, name), change);
  thread.appendTurn({ answer: 'narwhal' });
  const { stdout, stderr } = await trySync(world);

  const [kept = ''] = Object.entries(world.snapshot()).find(([, text]) => text.includes('wombat')) ?? [];
  expect(kept).toMatch(/^(?!.*\/\.)./);
  expect(stdout + stderr).toContain(basename(kept));
  expect(world.read(thread)).toContain('narwhal');
});

test('a clone made with autocrlf is the same archive', async () => {
  const { world } = await archived({
    mode: 'computer',
    files: [{ name: 'data.csv', content: 'a,b\n1,2\n' }],
  });
  const git = (...args) => execFileSync('git', args, { cwd: world.out, env: world.env, stdio: 'pipe' });
  git('init');
  git('add', '--all');
  git('-c', 'user.name=Alice', '-c', 'user.email=alice@example.com', 'commit', '-m', 'Archive');
  git('clone', '-c', 'core.autocrlf=true', '.', '../clone');
  world.out = join(world.dir, 'clone');

  expect(existsSync(join(world.out, '.gitattributes'))).toBe(true);
  await offline(world, 'verify');
  await online(world, 'sync');
  expect(world.sim.requests('thread', 'download')).toEqual([]);
});

test('of two folders that two machines made for one thread, both are searched', async () => {
  const { world, thread } = await archived({ turns: turnsOf('aardvark') });
  const first = world.out;
  thread.rewriteAnswer(0, 'capybara');
  thread.rename('Green tea');
  world.out = join(world.dir, 'second');
  await online(world, 'sync');
  cpSync(world.out, first, { recursive: true, force: false });
  world.out = first;

  await online(world, 'sync');
  for (const word of ['aardvark', 'capybara']) await expectKept(world, thread, word);
  await tryOffline(world, 'verify --repair');
  await expectKept(world, thread, 'aardvark');
});

test('conflict copies of the library are named, and are no accounts', async () => {
  const { world } = await archived();
  const copies = [
    "library_alice (Bob's conflicted copy 2026-08-01).json",
    'library_alice.sync-conflict-20260801-101010-ABCDEFG.json',
  ];
  for (const name of copies)
    copyFileSync(join(world.out, 'index/library_alice.json'), join(world.out, 'index', name));

  const { json } = await offline(world, 'status --json');
  expect(json.accounts.map(({ username }) => username)).toEqual(['alice']);
  const { stdout, stderr } = await tryOffline(world, 'verify');
  for (const name of copies) expect(stdout + stderr).toContain(name);
  await expectComplete(world);
});

test('conflict copies in index/ are no accounts, also when they or their originals are damaged', async () => {
  const { world } = await archived();
  const at = (name) => join(world.out, 'index', name);
  world.write(at('library_alice 2.json'), '');
  world.write(at('sync_alice (1).json'), '{');
  copyFileSync(at('sync_alice.json'), at('sync_alice-LAPTOP.json'));
  await expectComplete(world);

  world.write(at('sync_alice.json'), '');
  expect(new Set((await gaps(world)).map(({ account }) => account))).toEqual(new Set(['alice']));
});

test.each(['alice/search/Favourites', 'Keep'])(
  "a thread's folder moved to %s is found there",
  async (place) => {
    const { world, thread, folder } = await archived({ turns: turnsOf('aardvark') });
    const moved = join(world.out, place, basename(folder));
    mkdirSync(join(world.out, place));
    renameSync(folder, moved);

    await online(world, 'sync');
    expect(requested(world, 'thread')).toEqual([]);
    expect(await found(world, 'aardvark')).toEqual([thread.uuid]);
    thread.appendTurn({ answer: 'narwhal' });
    await online(world, 'sync');
    expect(readableIn(world, 'narwhal')).toContain(`${place}/${basename(folder)}/conversation.md`);
    expect(existsSync(folder)).toBe(false);
    await expectComplete(world);
  },
);

test('an archive_root that has vanished is refused, until the user starts anew', async () => {
  const world = await createWorld();
  world.sim.library.add();
  world.out = join(world.dir, 'drive/archive');
  world.writeConfig({ ...world.accountsConfig(), archive_root: world.out });
  const sync = (...flags) => world.run(['sync', '--cookies', world.cookies, ...flags]);
  expect((await sync()).code).toBe(0);
  renameSync(join(world.dir, 'drive'), join(world.dir, 'unplugged'));
  world.sim.log.length = 0;

  const { code, stderr } = await sync();
  expect(code, stderr).toBe(1);
  expect(stderr).toContain('--start-anew');
  expect(requested(world, 'thread')).toEqual([]);
  expect(existsSync(world.out)).toBe(false);

  expect((await sync('--start-anew')).code).toBe(0);
  expect(world.folders().size).toBe(1);
  expect((await sync()).code).toBe(0);
});

test('all that we write is private, even in a root that all can read', async () => {
  const world = await createWorld();
  mkdirSync(world.out);
  chmodSync(world.out, 0o755);
  const thread = world.sim.library.add({ mode: 'computer', files: ['plan.pdf'], space: 'Leaves' });
  await online(world, 'sync');
  thread.rewriteAnswer(0, 'narwhal');
  await online(world, 'sync --log-file');
  await offline(world, 'relations');

  const open = readdirSync(world.out, { recursive: true }).filter((path) => {
    const stats = statSync(join(world.out, path));
    return (stats.mode & 0o777) !== (stats.isDirectory() ? 0o700 : 0o600);
  });
  expect(open).toEqual([]);
});
