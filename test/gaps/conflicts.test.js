// What a synced drive leaves when two machines have written one thread.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listFiles } from '../support/tree.js';
import { archived, expectComplete, offline, online, requested, turnsOf } from './support.js';

test('a plain sync takes in a conflict copy, which leads if it is the newer', async () => {
  const { world, thread, folder } = await archived({ turns: turnsOf('avocet') });
  await online(world, 'sync');
  thread.appendTurn({ answer: 'dunlin' });
  const theirs = JSON.stringify(thread.reply('plain'), (key, value) =>
    key === 'read_write_token' ? '' : value,
  );
  thread.delete();
  world.sim.library.add({});
  writeFileSync(join(folder, 'raw_entries (conflicted copy).json'), theirs);

  await online(world, 'sync');
  expect(requested(world, 'thread')).not.toContain(thread.uuid);
  const page = readFileSync(join(folder, 'conversation.md'), 'utf8');
  expect(page).toMatch(/avocet.*## Turn 2.*dunlin/s);
  expect(page).not.toContain('Superseded');
  await offline(world, 'verify');
});

test('a raw file that is left only under a drive’s name gets its own back', async () => {
  const { world, folder } = await archived();
  renameSync(join(folder, 'raw_entries.json'), join(folder, 'raw_entries 2.json'));
  await offline(world, 'verify --repair');
  expect(listFiles(folder).filter((path) => path.includes('raw_'))).toEqual(['raw_entries.json']);
  await expectComplete(world);
});

test('the user’s own copy of a raw file is left alone', async () => {
  const { world, folder } = await archived();
  const names = ['raw_entries.annotated.json', 'raw_entries_mine.json'];
  for (const name of names) writeFileSync(join(folder, name), readFileSync(join(folder, 'raw_entries.json')));
  await online(world, 'sync --full');
  expect(listFiles(folder)).toEqual(expect.arrayContaining(names));
});
