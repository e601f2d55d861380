// Every later version must open the archive in test/fixtures/format-3.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repositoryRoot } from '../support/samples.js';
import { listFiles } from '../support/tree.js';
import { createWorld } from '../support/world.js';
import { liveThrough } from './format-3-account.js';
import { expectComplete, firstVersion, found, online, readableIn, requested, tryOffline } from './support.js';

const IN_THREADS = ['aardvark', 'capybara', 'dodo'];
const READABLE = [...IN_THREADS, 'otter', 'eels', 'pangolin', 'heron'];

async function formatThree() {
  const world = await createWorld();
  const threads = await liveThrough(world.sim);
  cpSync(join(repositoryRoot, 'test/fixtures/format-3/archive'), world.out, { recursive: true });
  return { world, ...threads };
}

test('it can be searched and checked as it is, and has no damage', async () => {
  const { world } = await formatThree();
  for (const word of IN_THREADS) expect(await found(world, word), word).toHaveLength(1);
  expect((await tryOffline(world, 'verify --json')).json.findings).toEqual([]);
});

test('a sync keeps every text, and takes no page for a last copy', async () => {
  const { world, rewritten, deleted } = await formatThree();
  rewritten.appendTurn({ answer: 'Or like a narwhal.' });
  await online(world, 'sync --full');

  expect(requested(world, 'thread')).not.toContain(deleted.uuid);
  for (const word of [...READABLE, 'narwhal']) expect(readableIn(world, word), word).not.toEqual([]);
  expect(listFiles(world.out).filter((path) => /recovered|edited/.test(path))).toEqual([]);
  await expectComplete(world);
});

test('its pages are known for last copies once their raw files are lost', async () => {
  const { world, rewritten } = await formatThree();
  rmSync(firstVersion(world.folderOf(rewritten)), { recursive: true });
  await tryOffline(world, 're-render');
  expect(readableIn(world, 'aardvark')).not.toEqual([]);
});
