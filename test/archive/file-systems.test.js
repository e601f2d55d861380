import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { safeName } from '../../src/archive/names.ts';
import { isStray } from '../../src/base/paths.ts';
import { listFiles, snapshot } from '../support/tree.js';
import { vaultWorld } from '../vault/support.js';

const PDF = '%PDF-1.4\nx\n';
const MARKDOWN = { only: /\.md$/ };

function onDrive(kind) {
  const preload = join(import.meta.dirname, 'odd-drive.cjs');
  return { env: { NODE_OPTIONS: `--require ${JSON.stringify(preload)}`, DRIVE: kind } };
}

function addThread(world, { title, space, file }) {
  const turns = [{ question: title, answer: 'Yes.', files: [{ name: file, content: PDF }] }];
  return world.sim.library.add({ title, space, turns });
}

async function expectSound(world) {
  const check = await world.export('status', '--check', '--json');
  expect([check.code, check.json.gaps], check.stderr).toEqual([0, []]);
  const verify = await world.export('verify');
  expect(verify.code, verify.stdout).toBe(0);
}

test('what systems leave is stray, and what a person or a conflict leaves is not', () => {
  const stray = ['._a.md', 'THUMBS.DB', 'Icon\r', '.a.json.icloud', '~syncthing~a.tmp', '~$plan.docx'];
  expect(stray.filter((name) => !isStray(name))).toEqual([]);
  const own = ['.gitignore', '.versions', 'notes.tmp', 'Icon', 'raw_entries (conflicted copy).json'];
  expect(own.filter(isStray)).toEqual([]);
  expect(stray.map((name) => safeName(name, 'file')).filter(isStray)).toEqual([]);
});

test('stray files in every folder change nothing', async () => {
  const { world, vault } = await vaultWorld();
  const thread = addThread(world, { title: 'Tides', space: 'Sea', file: 'table.pdf' });
  await vault.sync();
  const before = world.snapshot(MARKDOWN);
  const entries = readdirSync(world.out, { recursive: true, withFileTypes: true });
  for (const { parentPath, name } of entries) {
    for (const stray of [`._${name}`, '.DS_Store', 'Thumbs.db', 'desktop.ini', `@eaDir/${name}/thumb.jpg`])
      world.write(join(parentPath, stray), '\0\x05\x16\x07');
  }

  await vault.sync('--full');
  expect(world.snapshot({ only: /(^|\/)[^./]+\.md$/ })).toEqual(before);
  await expectSound(world);
  thread.appendTurn({ question: 'More?', answer: 'Neap tides.' });
  await vault.sync();
  expect(world.read(thread)).toContain('Neap tides.');
  await vault.update();
  expect(vault.files()).toEqual(['Sea/Sea.md', 'Sea/Tides.md', expect.stringMatching(/^_files\/table-/)]);
});

test('a copy with decomposed names is the same archive and the same vault', async () => {
  const { world, vault } = await vaultWorld();
  world.sim.library.addSpace({ title: 'Чайный', files: [{ name: 'thé.pdf', content: PDF }] });
  const kept = addThread(world, { title: 'Résumé', space: 'Чайный', file: 'résumé.pdf' });
  const gone = addThread(world, { title: 'Café', space: 'Чайный', file: 'café.pdf' });
  await vault.sync();
  gone.delete();
  await vault.sync('--full');
  await vault.update();
  const roots = [world.out, vault.root];
  for (const root of roots) {
    const original = `${root}-composed`;
    cpSync(root, original, { recursive: true });
    rmSync(root, { recursive: true });
    for (const path of listFiles(original)) cpSync(join(original, path), join(root, path.normalize('NFD')));
  }
  const contents = () => roots.map((root) => snapshot(root, { only: /\.(md|pdf)$/ }));
  const before = contents();
  world.sim.log.length = 0;

  await vault.sync('--full');
  await world.export('re-render');
  await vault.update();

  expect(contents()).toEqual(before);
  expect(world.sim.requests('thread', 'download')).toEqual([]);
  await expectSound(world);
  kept.appendTurn({ question: 'More?', answer: 'One page.' });
  await vault.sync();
  await vault.update();
  const names = (each) => Object.keys(each).filter((path) => !path.includes('/turns/'));
  expect(contents().map(names)).toEqual(before.map(names));
  expect(vault.read('Чайный/Résumé.md'.normalize('NFD'))).toContain('One page.');
});

test('a drive that cannot tell real paths is synced and read', async () => {
  const { world, vault } = await vaultWorld();
  addThread(world, { title: 'Tides', space: 'Sea', file: 'table.pdf' });
  for (const args of [['sync'], ['vault', vault.root]]) {
    const { code, stderr } = await world.run(world.signedIn(args), onDrive('virtual'));
    expect(code, stderr).toBe(0);
  }
  expect(vault.read('Sea/Tides.md')).toContain('_files/table-');
});

test.each(['sync', 'status', 'doctor'])('%s asks for a drive that is not there', async (command) => {
  const { world } = await vaultWorld();

  const { code, stdout, stderr } = await world.run(world.signedIn([command]), onDrive('unplugged'));
  expect(stdout + stderr).toContain('Plug the drive in');
  expect(code).toBe(1);
});
