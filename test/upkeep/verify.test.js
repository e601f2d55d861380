import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hasRealSamples, madeSample, realSample } from '../support/samples.js';
import { createWorld } from '../support/world.js';
import { archived, expectNoChange, interruptAt, offline, online, requested } from './support.js';

async function synced() {
  const world = await createWorld();
  const thread = world.sim.library.add({
    mode: 'computer',
    turns: 2,
    files: [{ name: 'plan.txt', content: 'Plan A' }],
  });
  world.sim.library.add();
  await online(world, 'sync');
  return { world, thread, folder: world.folderOf(thread) };
}

const edit = (path, change) => writeFileSync(path, change(readFileSync(path, 'utf8')));
const remove = (name) => (folder) => rmSync(join(folder, name), { recursive: true });
const overwrite = (name, text) => (folder) => writeFileSync(join(folder, name), text);
const STATE = '../../../index/batch_state.json';
const READABLE = { only: /^alice\/[^.]*\.(md|txt)$/ };

test('an archive is clean after a killed and resumed sync, with a thread still answering, and after an import', async () => {
  const world = await createWorld();
  for (const mode of ['search', 'deep-research', 'council', 'study', 'computer'])
    world.sim.library.add({ mode, files: ['a.pdf'] });
  world.sim.library.add({ expired: true });
  world.sim.library.add().leaveAnswering(99);
  await interruptAt(world, 'sync', { kind: 'download', nth: 2 });
  expect((await offline(world, 'verify --json', 3)).json.findings.map(({ kind }) => kind)).toContain(
    'unfinished',
  );
  await online(world, 'sync');
  await offline(world, `import ${madeSample()}`);

  await expectNoChange(world, async () => {
    expect((await offline(world, 'verify --json')).json).toMatchObject({ threads: 14, findings: [] });
    await offline(world, 'verify --repair');
  });
});

test.skipIf(!hasRealSamples)('real threads are clean, and their relations can be read', async () => {
  const world = await createWorld();
  await world.run(['import', realSample(), '--out', world.out]);
  await offline(world, 'verify');
  await offline(world, 'relations');
});

test.each([
  ['a missing turn file', 'markdown', remove('turns/turn_0002.md')],
  ['Markdown that was cut short', 'markdown', overwrite('conversation.md', '# Cut')],
  ['a damaged thread.json', 'record', overwrite('thread.json', '{"web')],
  ['a damaged manifest', 'manifest', overwrite('assets/assets_manifest.json', '[')],
  ['a damaged state', 'state', overwrite(STATE, '{')],
  ['a missing state', 'state', remove(STATE)],
  [
    'a wrong state',
    'state',
    (folder) => edit(join(folder, STATE), (text) => text.replace('"turns": 2', '"turns": 9')),
  ],
])('%s is found and rebuilt offline', async (_, kind, damage) => {
  const { world, folder } = await synced();
  const before = world.snapshot(READABLE);
  damage(folder);

  await expectNoChange(world, async () => {
    expect((await offline(world, 'verify --json', 3)).json.findings.map((finding) => finding.kind)).toContain(
      kind,
    );
  });
  await offline(world, 'verify --repair');

  expect(world.snapshot(READABLE)).toEqual(before);
  await offline(world, 'verify');
  await online(world, 'sync');
  expect(requested(world, 'thread')).toEqual([]);
});

test.each([
  ['a damaged raw file', 'raw', overwrite('raw_entries.json', '{"entries": [')],
  ['a missing first reply', 'raw', remove('raw_entries.json')],
  ['a missing second reply', 'raw', remove('raw_blocks.json')],
  ['a missing file', 'file', remove('assets/files/plan.txt')],
  ['a file that differs', 'file', overwrite('assets/files/plan.txt', 'Plan B')],
  ['a lost manifest with its files', 'manifest', remove('assets')],
  ['a lost folder', 'state', remove('')],
  [
    'a folder with nothing readable',
    'record',
    (folder) => ['thread.json', 'raw_entries.json'].map((name) => overwrite(name, '')(folder)),
  ],
])('%s is found and queued for the next sync', async (_, kind, damage) => {
  const { world, thread, folder } = await synced();
  const conversation = world.read(thread);
  damage(folder);

  expect((await offline(world, 'verify --json', 3)).json.findings.map((finding) => finding.kind)).toContain(
    kind,
  );
  const { json } = await offline(world, 'verify --repair --json', 3);
  expect(json.findings.map(({ outcome }) => outcome)).toContain('queued');
  await expectNoChange(world, () => world.export('verify', '--repair'));
  await online(world, 'sync');

  expect(requested(world, 'thread')).toEqual([thread.uuid]);
  expect(world.read(thread)).toBe(conversation);
  expect(world.read(thread, 'assets/files/plan.txt')).toBe('Plan A');
  await offline(world, 'verify');
});

test('damaged records of spaces and credits are found, and set aside whole', async () => {
  const { world } = await synced();
  const paths = ['index/credit_usage_alice.json', 'index/space_meta.json'];
  for (const path of paths) writeFileSync(join(world.out, path), '{"cut');

  expect((await offline(world, 'verify --json', 3)).json.findings.map(({ path }) => path)).toEqual(paths);
  await offline(world, 'verify --repair', 3);

  expect(Object.values(world.snapshot({ only: /\.corrupt-/ }))).toEqual(['{"cut', '{"cut']);
  await offline(world, 'verify');
});

test('a repair keeps hand edits and files that differ', async () => {
  const { world, thread, folder } = await synced();
  appendFileSync(join(folder, 'conversation.md'), 'My note\n');
  writeFileSync(join(folder, 'assets/files/plan.txt'), 'My plan');
  await offline(world, 'verify --repair', 3);
  expect(world.read(thread, 'conversation.edited.md')).toContain('My note');
  expect(world.read(thread, 'assets/files/plan.changed.txt')).toBe('My plan');
});

test('a thread that cannot be fetched again keeps all that is left of it', async () => {
  const { world, thread, folder } = await synced();
  thread.delete();
  await online(world, 'sync --check-deleted');
  writeFileSync(join(folder, 'raw_entries.json'), 'damaged');
  const before = world.snapshot({ only: /^alice/ });
  expect((await offline(world, 'verify --repair', 3)).stdout).toContain(
    'raw_entries.json is damaged (beyond repair)',
  );
  expect(world.snapshot({ only: /^alice/ })).toEqual(before);
});

test('a folder that cannot be read is one finding among the others', async () => {
  const { world, folder } = await synced();
  remove('raw_blocks.json')(folder);
  mkdirSync(join(folder, 'raw_blocks.json'));
  const { json } = await offline(world, 'verify --repair --json', 3);
  expect(json).toMatchObject({ threads: 2, findings: [{ kind: 'unreadable', outcome: 'beyond-repair' }] });
});

test('report.md stays when it is all that is left of a report', async () => {
  const world = await createWorld();
  const report = { title: 'Tides', body: 'The Moon pulls.' };
  const thread = world.sim.library.add({ mode: 'deep-research', turns: [{ report }] });
  await online(world, 'sync');
  remove('assets/files')(world.folderOf(thread));
  await offline(world, 'verify --repair', 3);
  await offline(world, 're-render');
  expect(world.read(thread, 'report.md')).toContain(report.body);
});

test("the Python tool's login is found, and moved out of the archive", async () => {
  const { world } = await synced();
  const login = world.write('archive/index/.cookies.json', '{"cookies": {"token": "hush"}}');
  expect((await offline(world, 'verify', 3)).stdout).toContain('index/.cookies.json: holds a login');

  const { stdout, stderr } = await offline(world, 'verify --repair');

  const kept = join(world.env.XDG_STATE_HOME, 'pplx-export/python-tool-cookies.json');
  expect(existsSync(login)).toBe(false);
  expect(statSync(kept).mode & 0o777).toBe(0o600);
  expect(stdout + stderr).not.toContain('hush');
});

test('a large archive is checked and related by the workers', async () => {
  const world = await createWorld();
  const threads = world.sim.library.addMany(420, { turns: [{ question: 'Same?' }] });
  await offline(
    world,
    `import ${world.write('all.json', JSON.stringify(threads.map((thread) => thread.reply('plain'))))}`,
  );
  rmSync(
    join(world.out, archived(world, 'index/batch_state.json')[threads[7].uuid].copy.folder, 'sources.md'),
  );
  expect((await offline(world, 'verify --json', 3)).json).toMatchObject({
    threads: 420,
    findings: [{ kind: 'markdown' }],
  });
  expect((await offline(world, 'relations --json')).json.edges.same_prompt).toBe(419);
  await offline(world, 'assets-backfill');
});

test.each(['verify', 'relations', 'spaces', 'sync-space', 'sync-deleted', 'assets-backfill'])(
  '%s refuses a path that holds no archive',
  async (command) => {
    const world = await createWorld();
    expect((await offline(world, command, 1)).stderr).toContain('There is no archive at');
  },
);
