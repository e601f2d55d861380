// Every later version must open the archive in test/fixtures/format-2.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { idOf } from '../import/support.js';
import { repositoryRoot } from '../support/samples.js';
import { createWorld } from '../support/world.js';
import { archived } from '../upkeep/support.js';
import { expectComplete, found, gaps, offline, online, readableIn, tryOffline } from './support.js';

const IN_THREADS = ['walrus', 'narwhal', 'ibex', 'okapi'];
const ORIGINALS = { only: /\/originals\/|\.xlsx$/ };

async function formatTwo() {
  const world = await createWorld();
  cpSync(join(repositoryRoot, 'test/fixtures/format-2/archive'), world.out, { recursive: true });
  return world;
}

test('it can be searched, listed and checked as it is, and has no damage', async () => {
  const world = await formatTwo();
  for (const word of IN_THREADS) expect(await found(world, word), word).toHaveLength(1);
  expect((await offline(world, 'search dinghy')).stdout).toContain('imports/workbook-');
  expect((await offline(world, 'list --json')).json.threads).toHaveLength(2);
  expect((await gaps(world)).map(({ kind }) => kind)).toEqual(['lesser-copy', 'lesser-copy']);
  expect((await tryOffline(world, 'verify --json')).json.findings).toEqual([]);
});

test('its Markdown can be made again from the originals alone', async () => {
  const world = await formatTwo();
  for (const path of Object.keys(world.snapshot({ only: /^imported\/.*\.md$/ })))
    rmSync(join(world.out, path));
  await offline(world, 're-render');
  for (const word of IN_THREADS) expect(readableIn(world, word), word).not.toEqual([]);
});

test('a sync upgrades its lesser copies in place, and keeps every original and every text', async () => {
  const world = await formatTwo();
  const [folders, originals] = [[...world.folders().values()], world.snapshot(ORIGINALS)];
  world.sim.library.add({ uuid: idOf(1), turns: [{ question: 'Who has tusks?', answer: 'The walrus.' }] });
  world.sim.library.add({ turns: [{ question: 'Who has stripes?', answer: 'The okapi.' }] });
  // One reply has fewer turns than its import, which is believed when two runs get it.
  await online(world, 'sync', 3);
  await online(world, 'sync');

  expect([...world.folders().values()]).toEqual(folders);
  expect(world.snapshot(ORIGINALS)).toEqual(originals);
  expect(archived(world, 'index/format.json').version).toBe(3);
  for (const word of [...IN_THREADS, 'dinghy']) expect(readableIn(world, word), word).not.toEqual([]);
  await expectComplete(world);
});
