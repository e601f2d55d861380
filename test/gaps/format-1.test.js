// Every later version must open the archive in test/fixtures/format-1.
import { cpSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repositoryRoot } from '../support/samples.js';
import { listFiles } from '../support/tree.js';
import { createWorld } from '../support/world.js';
import { archived, withSavedLogins } from '../upkeep/support.js';
import { liveThrough } from './format-1-account.js';
import {
  edit,
  expectComplete,
  expectKept,
  firstVersion,
  found,
  gap,
  gaps,
  naming,
  offline,
  online,
  readableIn,
  requested,
  tryOffline,
  trySync,
} from './support.js';

const FIXTURE = join(repositoryRoot, 'test/fixtures/format-1');
const SEARCHABLE = [
  'walrus',
  'Zebrafish',
  'aardvark',
  'capybara',
  'narwhal',
  'ibex',
  'dodo',
  'lemur',
  'okapi',
];
const READABLE = [...SEARCHABLE, 'wombat', 'pangolin', 'heron'];

/** A copy of the fixture, and a simulator that holds its account. */
async function formatOne() {
  // The fixture stores rows as the simulator then gave them.
  const world = await createWorld({ countsTurns: true, rowTimesDiffer: false });
  const threads = await liveThrough(world.sim);
  cpSync(join(FIXTURE, 'archive'), world.out, { recursive: true });
  world.writeConfig(readFileSync(join(FIXTURE, 'config.toml'), 'utf8'));
  // The stored links name a port that is no longer the simulator's.
  for (const path of listFiles(world.out).filter((name) => /^(?!.*\.versions).*\/raw_/.test(name)))
    edit(join(world.out, path), (text) => text.replace(/http:\/\/127\.0\.0\.1:\d+/g, world.sim.files.origin));
  return { world, ...threads };
}

test('it can be searched, listed and checked as it is, and has no damage', async () => {
  const { world, failedFile, deleted } = await formatOne();
  for (const word of SEARCHABLE) expect(await found(world, word), word).toHaveLength(1);
  const { threads } = (await offline(world, 'list --json')).json;
  expect(threads).toHaveLength(9);
  expect(threads.find(({ uuid }) => uuid === deleted.uuid).gone).toBe('deleted');

  const all = await gaps(world);
  expect(all).toContainEqual(gap('account-part', undefined, { name: 'memories' }));
  const ofThreads = all.filter(({ kind }) => !['sync', 'sweep', 'account-part'].includes(kind));
  expect(ofThreads).toEqual([gap('file', failedFile, naming('budget.txt'))]);
  const { json } = await tryOffline(world, 'verify --json');
  expect(json.gaps.filter(({ kind }) => kind === 'damaged')).toEqual([]);
  expect(json.findings.filter(({ path }) => !/_(Notes|Budget)_/.test(path))).toEqual([]);
});

test('a plain sync upgrades it in place, refetches nothing that is whole and keeps every text', async () => {
  const { world, failedFile, withFile, deleted, plain } = await formatOne();
  const folders = world.folders();
  await online(world, 'sync');

  // A sweep may ask whether the imported thread is the account's.
  const refetched = requested(world, 'thread', 'blocks', 'download').filter((uuid) =>
    world.sim.library.get(uuid),
  );
  expect(refetched.filter((uuid) => uuid !== failedFile.uuid)).toEqual([]);
  expect(world.folders()).toEqual(folders);
  expect(archived(world, 'index/format.json').version).toBe(3);
  for (const word of READABLE) expect(readableIn(world, word), word).not.toEqual([]);
  expect(world.read(withFile, 'assets/files/plan.txt')).toBe('A quokka plan.\n');
  expect(world.read(failedFile, 'assets/files/budget.txt')).toBe('A marmot budget.\n');
  expect(world.read(deleted)).toMatch(/^gone: deleted$/m);
  expect(listFiles(world.out)).toContain('.gitattributes');
  await expectComplete(world);

  rmSync(join(world.out, 'index/space_meta.json'));
  await online(world, 'sync --full');
  expect(readableIn(world, 'heron')).toContain(`spaces/${plain.space.slug}.md`);
  expect(readableIn(world, 'pangolin')).toEqual(['spaces/recovered.md']);
});

test('its saved login still signs in', async () => {
  const { world } = await formatOne();
  const [{ value }] = world.sim.logins.signIn('alice', ['legacy']);
  const logins = readFileSync(join(FIXTURE, 'logins.json'), 'utf8').replace(/simsecret-login[^"]*/g, value);
  const origin = new URL(world.sim.origin).host.replace(':', '_');
  world.write(join(world.env.XDG_STATE_HOME, 'pplx-export', origin, 'logins.json'), logins);
  await withSavedLogins(world, 'index');
});

test.each([
  ['lost', (folder) => rmSync(join(folder, '.versions'), { recursive: true })],
  ['cut short', (folder) => truncateSync(join(firstVersion(folder), 'raw_entries.json'), 100)],
  ['restored over the newer raw', (folder) => cpSync(firstVersion(folder), folder, { recursive: true })],
])('a version that was %s before the upgrade costs no text', async (_, damage) => {
  const { world, rewritten } = await formatOne();
  damage(world.folderOf(rewritten));
  const markdown = world.read(rewritten);
  for (const command of ['re-render', 'verify --repair']) {
    await tryOffline(world, command);
    expect(world.read(rewritten), command).toBe(markdown);
  }
  for (const word of ['aardvark', 'capybara']) await expectKept(world, rewritten, word);

  rewritten.rewriteAnswer(0, 'tapir');
  await trySync(world);
  for (const word of ['aardvark', 'capybara', 'tapir']) await expectKept(world, rewritten, word);
});
