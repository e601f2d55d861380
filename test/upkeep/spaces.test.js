import { appendFileSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';
import {
  archived,
  expectNoChange,
  interruptAt,
  kinds,
  offline,
  online,
  syncEveryAccount,
  withSavedLogins,
} from './support.js';

const pageOf = (world, { slug }) => archived(world, `spaces/${slug}.md`);

function linksIn(markdown) {
  const html = new MarkdownIt({ html: true }).render(markdown);
  return [...html.matchAll(/<a href="(\.\.[^"]+)">(.*?)<\/a>/g)].map(([, href, label]) => [
    decodeURIComponent(href),
    label,
  ]);
}

test("the first sync saves every space's instructions and links the threads by title", async () => {
  const world = await createWorld();
  const tea = world.sim.library.addSpace({ title: 'Tea', instructions: 'Answer in haiku.' });
  const empty = world.sim.library.addSpace({ title: 'Empty', instructions: 'Be brief.' });
  const thread = world.sim.library.add({ title: 'Is [green] tea | <b>bitter</b>?', space: tea });
  world.sim.library.add({ title: 'Elsewhere' });

  await online(world, 'sync');

  expect(pageOf(world, tea)).toContain('> Answer in haiku.');
  expect(pageOf(world, empty)).toContain('> Be brief.');
  const [[path, label]] = linksIn(pageOf(world, tea));
  expect(join(world.out, 'spaces', path)).toBe(join(world.folderOf(thread), 'conversation.md'));
  expect(label).toBe('Is [green] tea | &lt;b&gt;bitter&lt;/b&gt;?');
  expect(linksIn(archived(world, 'spaces/_no_space.md'))[0][1]).toBe('Elsewhere');
  expect(archived(world, 'spaces/README.md')).toContain(`[Tea](${tea.slug}.md) · 1 thread`);
  expect(world.pacingViolations()).toEqual([]);

  await expectNoChange(world, () => online(world, 'sync'));
  expect(kinds(world)).toEqual(['probe', 'list']);
  await expectNoChange(world, () => offline(world, 'spaces'));
});

test('a later sync fetches only a space that is new, and restores a lost page', async () => {
  const world = await createWorld();
  world.sim.library.add();
  await online(world, 'sync');
  const sea = world.sim.library.addSpace({ title: 'Sea', instructions: 'Use knots.' });
  world.sim.library.add({ space: sea });

  await online(world, 'sync');
  expect(kinds(world).slice(0, 4)).toEqual(['probe', 'list', 'thread', 'space']);
  expect(world.sim.requests('space', 'spaces', 'space-files', 'profile')).toHaveLength(2);

  rmSync(join(world.out, `spaces/${sea.slug}.md`));
  await online(world, 'sync');
  expect(pageOf(world, sea)).toContain('Use knots.');
});

test.each([
  ['damaged', (path) => writeFileSync(path, '{"cut'), /space_meta\.json is damaged/],
  ['removed', rmSync, /the list of spaces/i],
])('a sync saves the spaces again, empty ones too, when their records were %s', async (_, lose, message) => {
  const world = await createWorld();
  const empty = world.sim.library.addSpace({ title: 'Empty', instructions: 'Be brief.' });
  world.sim.library.add();
  await online(world, 'sync');
  lose(join(world.out, 'index/space_meta.json'));

  expect((await online(world, 'sync')).stderr).toMatch(message);

  expect(pageOf(world, empty)).toContain('Be brief.');
  await online(world, 'sync');
  expect(kinds(world)).toEqual(['probe', 'list']);
});

test('a space that the account has left is asked about once', async () => {
  const world = await createWorld();
  const left = world.sim.library.addSpace({ title: 'Left', account: 'bob' });
  world.sim.library.add({ space: left });
  expect((await online(world, 'sync')).stderr).toContain('may not open the space "Left"');
  expect(archived(world, 'index/space_meta.json')[left.slug].error).toBe('VIEW_COLLECTION_NOT_ALLOWED');
  await online(world, 'sync');
  expect(kinds(world)).toEqual(['probe', 'list']);
});

test('a failed list of spaces fails the sync, keeps the pages and is tried again', async () => {
  const world = await createWorld();
  const tea = world.sim.library.addSpace({ title: 'Tea', instructions: 'Steep.' });
  world.sim.library.add();
  world.sim.faults.add({ kind: 'spaces', status: 200, body: {} });
  await online(world, 'sync', 3);
  expect(linksIn(archived(world, 'spaces/_no_space.md'))).toHaveLength(1);
  await online(world, 'sync');
  expect(pageOf(world, tea)).toContain('Steep.');
});

test('--fetch-meta adds members without their addresses, and keeps replaced instructions (P4)', async () => {
  const world = await createWorld({ scale: 100 });
  const tea = world.sim.library.addSpace({
    title: 'Tea',
    instructions: 'Old rule.',
    members: ['bob', 'eve@example.org'],
  });
  world.sim.library.addSpace({ title: 'Sea' });
  world.sim.library.add({ space: tea });
  await online(world, 'sync');
  tea.instructions = 'New rule.';

  await online(world, 'spaces --fetch-meta');

  expect(world.pacingViolations()).toEqual([]);
  const page = pageOf(world, tea);
  expect(page).toContain('- alice (owner)\n- bob (editor)\n- eve (editor)');
  expect(page).toMatch(/## Instructions\n\n> New rule.\n\n## Earlier instructions\n\n> Old rule./);
  expect(page).not.toContain('@');
  expect(archived(world, 'spaces/spaces.json').spaces.find(({ title }) => title === 'Tea')).toMatchObject({
    n_threads: 1,
    owner: { username: 'alice', permission: 4 },
    visible_to: ['alice'],
  });
  await expectNoChange(world, () => online(world, 'spaces --fetch-meta'));
});

test('--fetch-meta opens a refused space as another account that lists it (P4, C2)', async () => {
  const world = await createWorld({ scale: 200, accounts: ['alice', 'bob'] });
  const left = world.sim.library.addSpace({ title: 'Left', account: 'bob', instructions: 'Use knots.' });
  for (const account of ['alice', 'bob']) world.sim.library.add({ space: left, account });
  await syncEveryAccount(world);

  const { json } = await withSavedLogins(world, 'spaces --fetch-meta --json');

  expect(json).toMatchObject({ saved: [left.slug], refused: [] });
  expect(world.sim.requests('space').map(({ account }) => account)).toEqual(['alice', 'bob']);
  expect(pageOf(world, left)).toContain('- bob (owner)');
  expect(world.pacingViolations()).toEqual([]);

  const record = {
    ...archived(world, 'index/space_meta.json')[left.slug],
    fetched_at: '2020-01-01T00:00:00Z',
  };
  writeFileSync(join(world.out, 'index/space_meta.json'), JSON.stringify({ [left.slug]: record }));
  await withSavedLogins(world, 'spaces --fetch-meta');
  expect(archived(world, 'index/space_meta.json')[left.slug]).toEqual(record);
});

test('an interrupted --fetch-meta goes on with the spaces that it had not reached (C1)', async () => {
  const world = await createWorld();
  const spaces = ['A', 'B', 'C'].map((title) => world.sim.library.addSpace({ title }));
  const { stdout } = await interruptAt(world, 'spaces --fetch-meta', {
    kind: 'space',
    nth: 2,
    signal: 'SIGINT',
  });
  expect(stdout).toContain('Contents:');
  await online(world, 'spaces --fetch-meta');
  expect(world.sim.requests('space')[0].query.collection_slug).toBe(spaces[1].slug);
  for (const space of spaces) expect(pageOf(world, space)).toContain('alice (owner)');
});

test('a renamed space keeps one page, and a hand edit survives', async () => {
  const world = await createWorld();
  const tea = world.sim.library.addSpace({ title: 'Tea' });
  world.sim.library.addMany(2, { space: tea });
  world.sim.library.add();
  await online(world, 'sync');
  appendFileSync(join(world.out, 'spaces/_no_space.md'), 'My note\n');
  Object.assign(tea, { title: 'Chai', slug: 'chai-Xy12' });

  await online(world, 'sync');

  const names = readdirSync(join(world.out, 'spaces')).sort();
  expect(names).toEqual(['README.md', '_no_space.md', 'chai-Xy12.md', 'spaces.json']);
  expect(archived(world, 'spaces/_no_space.md')).toContain('My note');
  expect(linksIn(pageOf(world, tea))).toHaveLength(2);
});

test('no slug leaves spaces/ or takes the place of another page', async () => {
  const world = await createWorld();
  for (const slug of ['../../out', 'readme', 'Tea', 'tea']) world.sim.library.addSpace({ title: slug, slug });
  await online(world, 'spaces --fetch-meta');
  const files = archived(world, 'spaces/spaces.json').spaces.map(({ file }) => file);
  expect(files).toEqual(['_._.._out.md', 'Tea.md', 'readme_2.md', 'tea_2.md']);
});

test('sync-space copies a move offline, also under a folder called index', async () => {
  const world = await createWorld();
  world.out = join(world.dir, 'index', 'archive');
  const [moved, stayed] = world.sim.library.addMany(2, { space: 'Tea' });
  await online(world, 'sync');
  const folder = world.folderOf(moved);
  const sea = world.sim.library.addSpace({ title: 'Sea' });
  moved.moveTo(sea);
  await online(world, 'index --full');

  const { json } = await offline(world, 'sync-space --json');

  expect(json.moved).toMatchObject([{ uuid: moved.uuid, to: sea.slug }]);
  expect(world.folderOf(moved)).toBe(folder);
  expect(world.read(moved)).toContain('space: "Sea"');
  expect(world.readJson(stayed).space.title).toBe('Tea');
  expect(linksIn(pageOf(world, sea))).toHaveLength(1);
  await expectNoChange(world, () => offline(world, 'sync-space'));
  await offline(world, 'verify');
});

test('sync --full also checks deletions and applies moves, without fetching a thread anew', async () => {
  const world = await createWorld();
  const [moved, deleted] = world.sim.library.addMany(3);
  await online(world, 'sync');
  moved.moveTo(world.sim.library.addSpace({ title: 'Sea' }));
  deleted.delete();
  const { json } = await online(world, 'sync --full --json');
  expect(json).toMatchObject({
    updated: 0,
    deletions: { deleted: 1 },
    spaces: { moved: [{ uuid: moved.uuid }] },
  });
  expect(world.pacingViolations()).toEqual([]);
});

test("space-index lists all members' threads, page by page (P2)", async () => {
  const world = await createWorld({ scale: 100, listPageCap: 10 });
  const tea = world.sim.library.addSpace({ title: 'Tea', slug: 'meta', members: ['bob'] });
  world.sim.library.addMany(17, (index) => ({ space: tea, account: index % 2 ? 'bob' : 'alice' }));
  const command = 'space-index https://www.perplexity.ai/spaces/meta/?tab=all';
  await interruptAt(world, command, { kind: 'space-threads', nth: 2 });
  expect(existsSync(join(world.out, 'index/space_meta_.json'))).toBe(false);

  await online(world, command);

  const index = archived(world, 'index/space_meta_.json');
  expect(index).toMatchObject({ space_slug: 'meta', count: 17 });
  expect(index.threads.filter(({ authorUsername }) => authorUsername === 'bob')).toHaveLength(8);
  expect(JSON.stringify(index)).not.toContain('simsecret');
  expect(world.pacingViolations()).toEqual([]);
  await expectNoChange(world, () => online(world, command));
  expect((await online(world, 'space-index nowhere', 1)).stderr).toContain('no space "nowhere"');
});

test('space-index says what it could not do when the service fails', async () => {
  const world = await createWorld();
  const tea = world.sim.library.addSpace({ title: 'Tea' });
  world.sim.faults.add({ kind: 'space-threads', status: 500, times: Infinity });

  const { stderr } = await online(world, `space-index ${tea.slug}`, 3);

  expect(stderr).toContain('Error: Could not list the space: HTTP 500 SIMULATED_FAULT. Try again later.');
});
