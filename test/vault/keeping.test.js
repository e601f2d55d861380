import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { perplexityMarkdown, TURNS } from '../import/support.js';
import { inProgram, worldWithPackage } from '../library/support.js';
import { snapshot } from '../support/tree.js';
import { TIDES, tidesWorld, vaultWorld } from './support.js';

const MINE = 'My own words, with a [[link]].\n';

async function onAnotherMachine(world) {
  const env = { XDG_STATE_HOME: join(world.dir, 'other-machine') };
  return (await world.run(world.signedIn(['vault', '--json']), { env })).json;
}

/** Obsidian writes the whole front matter anew when one property changes. */
const withProperties = (change) => (text) =>
  text.replace(/^---\n(.*?\n)---\n/s, (_, yaml) => `---\n${stringify(change(parse(yaml)))}---\n`);

test.each([
  ['as Obsidian saves it', (text) => text],
  ['with CRLF and a byte order mark', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
])("the user's properties, tags and text survive an update, %s", async (_, saved) => {
  const { vault, followUp } = await tidesWorld();
  const added = withProperties((old) => ({ rating: 5, ...old, tags: [...old.tags, 'read'] }));
  vault.edit(TIDES, (text) => saved(added(text) + MINE));
  expect(await vault.update()).toMatchObject({ updated: 0 });

  expect(await followUp()).toMatchObject({ kept_edits: [] });
  expect(vault.read(TIDES)).toMatch(/- read\nrating: 5\n.*The Sun helps\./s);
  expect(vault.read(TIDES).endsWith(`-->\n\n${MINE}`)).toBe(true);
  expect(await followUp('Twice a month.')).toMatchObject({ kept_edits: [] });
});

test('any other edit stays until there is news, and is then kept beside the note', async () => {
  const { vault, followUp } = await tidesWorld();
  vault.edit(TIDES, (text) => text.replace('The Moon.', '==The Moon.==') + MINE);
  const edited = vault.read(TIDES);
  await vault.update();
  expect(vault.read(TIDES)).toBe(edited);

  expect((await followUp()).kept_edits).toEqual([vault.at('Sea/Tides.edited.md')]);
  expect(vault.read(TIDES)).toContain(MINE);
  rmSync(vault.at(TIDES));
  await followUp('Twice a month.');
  expect(vault.read('Sea/Tides.edited.md')).toBe(edited);
});

test('a renamed note is found by its id, and the links that Obsidian updates are no edit', async () => {
  const { vault, followUp } = await tidesWorld();
  vault.move(TIDES, 'Work/Deep/Ebb (v2).md');
  vault.edit('Sea/Sea.md', (text) => text.replace('(Tides.md)', '(Ebb%20(v2).md)'));
  vault.edit('Work/Deep/Ebb (v2).md', (text) => text.replace('../_files/', ''));

  expect(await followUp()).toMatchObject({ new: 0, kept_edits: [] });
  expect(vault.read('Work/Deep/Ebb (v2).md')).toContain('The Sun helps.');
  expect(vault.deadLinks()).toEqual([]);
});

test("new notes go where the user has put the space's note", async () => {
  const { world, vault } = await tidesWorld();
  vault.move('Sea', 'Projects/Ocean');
  world.sim.library.add({ title: 'Waves', space: 'Sea' });
  await vault.sync();

  expect(vault.files()).toContain('Projects/Ocean/Waves.md');
  expect(existsSync(vault.at('Sea'))).toBe(false);
  expect(vault.deadLinks()).toEqual([]);
});

test('on a machine that knows nothing of the vault, nothing is written twice and a copy is left alone', async () => {
  const { world, vault, followUp } = await tidesWorld();
  vault.edit(TIDES, (text) => text + MINE);
  cpSync(vault.at(TIDES), vault.at('Sea/Tides 1.md'));
  const before = snapshot(vault.root, { mtimes: true });

  expect(await onAnotherMachine(world)).toMatchObject({ new: 0, updated: 0, unchanged: 2 });
  expect(snapshot(vault.root, { mtimes: true })).toEqual(before);

  await followUp();
  expect(vault.read('Sea/Tides 1.md')).toBe(before['Sea/Tides 1.md'].content);
});

test('a note in the trash stays there, and the note and its files are made again', async () => {
  const { vault } = await tidesWorld();
  vault.edit(TIDES, (text) => text + MINE);
  vault.move(TIDES, '.trash/Tides.md');
  rmSync(vault.at('_files'), { recursive: true });

  expect(await vault.update()).toMatchObject({ new: 1 });
  expect(vault.read('.trash/Tides.md')).toContain(MINE);
  expect(vault.deadLinks()).toEqual([]);
});

test('files that are not ours are never touched, nor is a link followed', async () => {
  const { world, vault } = await tidesWorld();
  const outside = join(world.dir, 'outside');
  mkdirSync(outside);
  symlinkSync(outside, vault.at('Sky'));
  symlinkSync(join(outside, 'nothing.md'), vault.at('Sea/Foam.md'));
  vault.write('Sea/waves.md', MINE);
  vault.edit(TIDES, (text) => text.replace(/<!-- Write.*/, MINE));
  vault.write(vault.files().at(-1), 'drawn on');
  const before = snapshot(vault.root, { mtimes: true, only: /^(?!Sea\/Sea)/ });
  for (const [title, space] of Object.entries({ Waves: 'Sea', Foam: 'Sea', Stars: 'Sky' }))
    world.sim.library.add({ title, space });
  await vault.sync();

  expect(snapshot(vault.root, { mtimes: true })).toMatchObject(before);
  expect(snapshot(outside)).toEqual({});
  expect(vault.files()).toEqual(
    expect.arrayContaining(['Sea/Waves_2.md', 'Sea/Foam_2.md', 'Sea/Tides_2.md', 'Sky_2/Stars.md']),
  );
});

test('a note saved in another encoding is left as it is, with the reason', async () => {
  const { vault, followUp } = await tidesWorld();
  const bytes = Buffer.from(`${vault.read(TIDES)}Café\n`, 'latin1');
  vault.write(TIDES, bytes);

  expect((await followUp()).failures).toMatchObject([{ reason: expect.stringContaining('not UTF-8') }]);
  expect(readFileSync(vault.at(TIDES))).toEqual(bytes);
});

test('an answer that quotes a note is not taken for the marker', async () => {
  const { vault, followUp } = await tidesWorld();
  const [marker] = /<!-- Write.*/.exec(vault.read(TIDES));
  await followUp(`\`\`\`\n${marker}\n\`\`\`\n\nAfter it.`);

  expect(await followUp('Twice a month.')).toMatchObject({ kept_edits: [] });
  expect(vault.read(TIDES).match(/After it\./g)).toHaveLength(1);
});

test('a kill at any write loses nothing, and the next run ends as if there had been none', async () => {
  const { world, vault, thread } = await tidesWorld();
  vault.edit(TIDES, (text) => text.replace('The Moon.', 'My correction.') + MINE);
  thread.appendTurn({ files: [{ name: 'more.csv', content: 'c,d' }] });
  world.sim.library.add({ title: 'Stars', space: 'Sky' });
  await world.export('batch');
  const start = join(world.dir, 'start');
  cpSync(vault.root, start, { recursive: true });
  await vault.update();
  const expected = snapshot(vault.root);

  let kills = 0;
  for (;;) {
    rmSync(vault.root, { recursive: true });
    cpSync(start, vault.root, { recursive: true });
    const env = {
      NODE_OPTIONS: `--require ${join(import.meta.dirname, '../sync/kill-at-write.cjs')}`,
      KILL_UNDER: vault.root,
      KILL_AT_WRITE: String(kills + 1),
    };
    if (!(await world.run(world.signedIn(['vault']), { env })).signal) break;
    kills++;
    await vault.update();
    expect(snapshot(vault.root)).toEqual(expected);
  }
  expect(kills).toBeGreaterThan(4);
});

test('two runs at once write each note once', async () => {
  const { world, vault } = await vaultWorld();
  world.sim.library.addMany(10);
  await vault.sync();

  const runs = await Promise.all([vault.update(), vault.update()]);

  expect(runs.map((run) => run.new).sort()).toEqual([0, 11]);
});

test('a vault may hold the archive, but not lie in it', async () => {
  const { world, vault } = await vaultWorld();
  world.sim.library.add({ title: 'Tides', space: 'Archive' });
  await vault.sync();
  symlinkSync(world.out, join(world.dir, 'link'));
  const refused = await world.export('vault', join(world.dir, 'link/notes'));
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('inside the archive')]);

  const inside = vault.at('Archive');
  cpSync(world.out, inside, { recursive: true });
  const before = snapshot(inside);
  expect((await world.run(['vault', vault.root, '--out', inside])).code).toBe(0);
  expect(snapshot(inside)).toEqual(before);
  expect(vault.files()).toContain('Archive_2/Tides.md');
});

test('a sync says that the vault is gone, and neither fails nor makes it anew', async () => {
  const { world, vault, thread } = await tidesWorld();
  renameSync(vault.root, join(world.dir, 'unplugged'));
  thread.appendTurn({ answer: 'The Sun helps.' });

  const { code, stdout, stderr } = await world.export('sync');
  expect(code).toBe(0);
  expect(stderr).toContain('If it is on a drive, plug that in');
  expect(stdout).toContain('is not up to date');
  expect(existsSync(vault.root)).toBe(false);

  mkdirSync(vault.root);
  expect((await vault.sync()).vault.stopped).toContain('is empty');
  rmSync(vault.root, { recursive: true });
  renameSync(join(world.dir, 'unplugged'), vault.root);
  await vault.sync();
  expect(vault.read(TIDES)).toContain('The Sun helps.');
});

test("another archive leaves the config's vault alone", async () => {
  const { world, vault } = await vaultWorld();
  world.sim.library.add({});
  world.writeConfig({ archive_root: join(world.dir, 'usual'), vault: vault.root });

  expect((await vault.sync()).vault).toBeNull();
  expect(await world.export('vault')).toMatchObject({ code: 2, stderr: expect.stringContaining('Name a') });
  expect(existsSync(vault.root)).toBe(false);
});

test('the library makes a vault too', async () => {
  const world = await worldWithPackage();
  world.sim.library.add({ title: 'Tides', space: 'Sea' });

  const result = await inProgram(world, "await archive.sync(); return archive.vault('notes');");

  expect(result).toMatchObject({ new: 2, failures: [], stopped: null });
  expect(existsSync(join(world.dir, 'notes', TIDES))).toBe(true);
});

test('a note that is renamed during a run is not made a second time', async () => {
  const world = await worldWithPackage();
  world.sim.library.addMany(8, (index) => ({ title: `Thread ${index}` }));
  const folder = join(world.dir, 'notes/No space');

  const { failures } = await inProgram(
    world,
    `const { appendFileSync, existsSync, renameSync } = await import('node:fs');
     const note = (name) => 'notes/No space/' + name + '.md';
     await archive.sync();
     await archive.vault('notes');
     for (let index = 0; index < 8; index++) appendFileSync(note('Thread ' + index), 'Mine.');
     const onEvent = () => existsSync(note('Moved')) || renameSync(note('Thread 7'), note('Moved'));
     const result = await archive.vault('notes', { onEvent });
     await archive.vault('notes');
     return result;`,
  );

  expect(failures).toMatchObject([{ title: 'Thread 7', reason: 'its note was moved during the run' }]);
  expect(existsSync(join(folder, 'Thread 7.md'))).toBe(false);
  expect(readFileSync(join(folder, 'No space.md'), 'utf8')).toContain('(Moved.md)');
});

test.each([
  ['pasted', (note) => `# Essay\n\n${MINE}\n${note}`],
  ['merged with its properties', (note) => note.replace('\n# Tides', `\n# Essay\n\n${MINE}\n# Tides`)],
])("the user's own note stays theirs when a note is %s into it and deleted", async (_, merged) => {
  const { vault, followUp } = await tidesWorld();
  const essay = merged(vault.read(TIDES));
  vault.write('Essay.md', essay);
  rmSync(vault.at(TIDES));

  expect(await followUp()).toMatchObject({ new: 1, kept_edits: [] });
  expect(vault.read('Essay.md')).toBe(essay);
  expect(vault.read(TIDES)).toContain('The Sun helps.');
});

test('a note stays itself when another is pasted above its line', async () => {
  const { world, vault, followUp } = await tidesWorld();
  world.sim.library.add({ title: 'Waves', space: 'Sea' });
  await vault.sync();
  vault.edit(TIDES, (text) => text.replace('The Moon.', () => vault.read('Sea/Waves.md')) + MINE);

  expect(await followUp()).toMatchObject({ new: 0, kept_edits: [vault.at('Sea/Tides.edited.md')] });
  expect(vault.read(TIDES)).toMatch(/The Sun helps\..*My own words/s);
});

test('a renamed note is found although the user has written above its title', async () => {
  const { vault, followUp } = await tidesWorld();
  vault.edit(TIDES, (text) => text.replace('\n# Tides', `\n${MINE}\n# Tides`));
  vault.move(TIDES, 'Ebb.md');

  expect(await followUp()).toMatchObject({ new: 0, kept_edits: [vault.at('Ebb.edited.md')] });
});

test('another machine tells renamed notes from new ones, and the original from its copies', async () => {
  const { world, vault, thread } = await tidesWorld();
  world.sim.library.add({ title: 'Waves' });
  await vault.sync();
  vault.move('No space/Waves.md', 'Surf.md');
  vault.move('No space/No space.md', 'Inbox.md');
  const copy = vault.read(TIDES);
  for (const path of ['A.md', 'Backup/Tides.md']) vault.write(path, copy);
  thread.appendTurn({ answer: 'The Sun helps.' });
  await world.export('batch');

  expect(await onAnotherMachine(world)).toMatchObject({ new: 0 });
  expect(vault.read(TIDES)).toContain('The Sun helps.');
  expect(['A.md', 'Backup/Tides.md'].map(vault.read)).toEqual([copy, copy]);
});

test('what a power cut has emptied is made again in its place', async () => {
  const { vault } = await tidesWorld();
  const before = snapshot(vault.root);
  for (const path of vault.files()) vault.write(path, path === TIDES ? '\0'.repeat(500) : '');

  await vault.update();
  expect(snapshot(vault.root)).toEqual(before);
});

test("an empty file at a note's former name does not take its place", async () => {
  const { vault, followUp } = await tidesWorld();
  vault.move(TIDES, 'Sea/Ebb.md');
  vault.write(TIDES, '');
  await followUp();

  expect(vault.read('Sea/Ebb.md')).toContain('The Sun helps.');
  expect(vault.read(TIDES)).toBe('');
});

test('an imported thread keeps its note when it gets its real id', async () => {
  const { world, vault } = await vaultWorld();
  await world.export('import', world.write('export.md', perplexityMarkdown()));
  await vault.update();
  const [note] = vault.files().filter((path) => vault.read(path).includes(`## ${TURNS[0].question}`));
  vault.edit(note, (text) => text + MINE);
  vault.move(note, 'Mine/Renamed.md');
  const thread = world.sim.library.add({ turns: TURNS });
  thread.appendTurn({ question: 'More?', answer: 'Dunlins.' });
  await vault.sync();

  expect(await vault.update()).toMatchObject({ new: 0, kept_edits: [] });
  expect(vault.files()).toEqual(['Mine/Renamed.md', 'No space/No space.md']);
  expect(vault.read('Mine/Renamed.md')).toMatch(
    new RegExp(`Dunlins\\..*pplx-export ${thread.uuid} .*My own`, 's'),
  );
  expect(await vault.update()).toMatchObject({ new: 0, updated: 0 });
});
