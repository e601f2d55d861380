// Markdown that an earlier version wrote names no inputs, and may still be a last copy.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sealFor } from '../../src/archive/store/seal.ts';
import { shortHash } from '../../src/base/hash.ts';
import { listFiles } from '../support/tree.js';
import { archived, edit, later, online, readableIn, tryOffline, trySync, turnsOf } from './support.js';

const ENDING = /<!-- pplx-export inputs:.*/s;

function withoutInputs(folder) {
  for (const path of listFiles(folder).filter((name) => name.endsWith('.md')))
    edit(join(folder, path), (text) => text.replace(ENDING, sealFor(text.replace(ENDING, ''))));
}

/** As version 0.2.0 left it, whose ledger also listed the downloaded reports. */
function withOlderRecord(folder) {
  const record = JSON.parse(readFileSync(join(folder, 'thread.json'), 'utf8'));
  for (const path of listFiles(folder).filter((name) => name.startsWith('assets/files/')))
    record.raw_files[path] = shortHash(readFileSync(join(folder, path)));
  writeFileSync(join(folder, 'thread.json'), JSON.stringify({ ...record, markdown_revision: 4 }));
}

async function oldReport() {
  const report = { title: 'Birds', body: 'The quetzal.', inline: false };
  const archive = await archived({ mode: 'deep-research', turns: [{ report }] });
  const [saved] = listFiles(archive.folder).filter((name) => name.startsWith('assets/files/'));
  withOlderRecord(archive.folder);
  for (const name of ['conversation.md', 'report.md'])
    edit(join(archive.folder, name), (text) => text.replace(ENDING, sealFor(text.replace(ENDING, ''))));
  return { ...archive, saved: join(archive.folder, saved) };
}

test.each([
  ['is cut short', ({ saved }) => writeFileSync(saved, 'The')],
  ['is lost with its manifest', ({ folder }) => rmSync(join(folder, 'assets'), { recursive: true })],
])('the text of a deleted thread’s report stays when its file %s', async (_, damage) => {
  const archive = await oldReport();
  const { world, thread } = archive;
  thread.delete();
  world.sim.library.add({});

  damage(archive);
  for (let run = 0; run < 3; run++) await trySync(world, '--full');
  await tryOffline(world, 're-render');
  expect(readableIn(world, 'quetzal')).not.toEqual([]);
});

test('an old page whose report is whole is renewed without a copy', async () => {
  const { world, thread } = await oldReport();
  thread.appendTurn({ answer: 'narwhal' });
  await online(world, 'sync');
  expect(readableIn(world, 'narwhal')).not.toEqual([]);
  expect(listFiles(world.out).filter((path) => path.endsWith('recovered.md'))).toEqual([]);
});

test('a record of another revision does not vouch for a page that names its inputs', async () => {
  const { world, thread, folder } = await archived({ turns: turnsOf('avocet') });
  withOlderRecord(folder);
  const backup = ['thread.json', 'raw_entries.json'].map((name) => [name, readFileSync(join(folder, name))]);
  thread.appendTurn({ answer: 'dunlin' });
  await online(world, 'sync');
  for (const [name, bytes] of backup) writeFileSync(join(folder, name), bytes);
  await tryOffline(world, 're-render');
  expect(readableIn(world, 'dunlin')).not.toEqual([]);
});

test('a record that was made anew does not vouch for an old page', async () => {
  const { world, thread, folder } = await archived({ turns: turnsOf('avocet') });
  thread.rewriteAnswer(0, 'dunlin');
  await online(world, 'sync');
  later(world);
  withoutInputs(folder);
  for (const name of ['thread.json', '.versions']) rmSync(join(folder, name), { recursive: true });
  await tryOffline(world, 'verify --repair');
  for (let run = 0; run < 2; run++) await trySync(world);
  expect(readableIn(world, 'avocet')).not.toEqual([]);
});

test('a forgotten memory that reads like a line of ours outlasts its raw replies', async () => {
  const { world } = await archived();
  const own = world.sim.library.belongingsOf();
  own.memories = [
    { key: 'pets', text: 'Feeds an otter.' },
    { key: 'food', text: 'Likes eels · and more' },
  ];
  await online(world, 'sync --full');
  own.memories.pop();
  await online(world, 'sync --full');
  withoutInputs(join(world.out, 'account'));
  for (const path of ['raw/account/alice/memories/.versions', 'index/raw_files.json'])
    rmSync(join(world.out, path), { recursive: true });
  await trySync(world);
  expect(readableIn(world, 'Likes eels')).not.toEqual([]);
});
