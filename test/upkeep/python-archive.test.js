import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { listFiles } from '../support/tree.js';
import { createWorld } from '../support/world.js';
import { archived, expectNoChange, kinds, offline, online, requested } from './support.js';

const SAMPLE = fileURLToPath(new URL('../fixtures/python-archive', import.meta.url));
const SOURDOUGH = '1a2b3c4d-0000-4000-8000-000000000001';
const TEA = '5e6f7a8b-0000-4000-8000-000000000002';
const TRAINS = '9c0d1e2f-0000-4000-8000-000000000003';

const edit = (path, change) => writeFileSync(path, change(readFileSync(path, 'utf8')));
const editJson = (path, change) => edit(path, (text) => JSON.stringify(change(JSON.parse(text)), null, 1));

const VARIANTS = {
  'as it is': () => {},
  'made on Windows': (world) => {
    for (const file of listFiles(world.out))
      edit(join(world.out, file), (text) => text.replaceAll('\n', '\r\n'));
    edit(join(world.folderOf(TEA), 'assets/assets_manifest.json'), (text) => text.replaceAll('/', '\\\\'));
  },
  'with older folders of a thread': (world) => {
    const current = world.folderOf(SOURDOUGH);
    for (const name of ['2026-07-01_Old_1a2b3c4d', 'zz_1a2b3c4d']) {
      cpSync(current, join(current, '..', name), { recursive: true });
      editJson(join(current, '..', name, 'thread.json'), (record) => ({
        ...record,
        lastUpdated: '2026-07-01 09:20 UTC',
      }));
    }
  },
};

/** The sample, with a key and a file of the user's own, and a service that still has the same threads. */
async function pythonWorld(vary = () => {}) {
  const world = await createWorld();
  cpSync(SAMPLE, world.dir, { recursive: true });
  world.out = join(world.dir, 'web_archive');
  const { id } = world.sim.logins.get('alice');
  world.writeConfig(
    readFileSync(join(SAMPLE, 'config.toml'), 'utf8').replace(/user_id = .*/, `user_id = "${id}"`),
  );
  const folders = world.folders();
  for (const folder of folders.values()) {
    world.sim.library.load(folder);
    editJson(join(folder, 'thread.json'), (record) => ({ ...record, my_rating: 5 }));
    // Tokens are a finding of their own, which test/gaps covers.
    edit(join(folder, 'raw_entries.json'), (text) => text.replace(/(read_write_token": ")[^"]+/g, '$1'));
    writeFileSync(join(folder, 'notes.md'), 'Mine\n');
  }
  world.sim.library.add({
    uuid: TRAINS,
    title: 'Night trains from Vienna',
    time: '2026-03-05T18:42:00.551Z',
    expired: true,
  });
  editJson(join(world.out, 'index/batch_state.json'), (state) => ({
    ...state,
    [TEA]: { ...state[TEA], my_tag: 'tea' },
  }));
  vary(world);
  return { world, folders };
}

test("a row that is later than the Python tool's reply, but earlier than its export, needs no refetch", async () => {
  const { world } = await pythonWorld();
  for (const uuid of [SOURDOUGH, TEA]) world.sim.library.get(uuid).rowOffset = 27_000;
  await online(world, 'sync');
  expect(requested(world, 'thread', 'blocks')).toEqual([]);
});

describe.each(Object.entries(VARIANTS))("the Python tool's archive %s", (_, vary) => {
  test('has the status that the Python tool gives it, and verifies', async () => {
    const { world } = await pythonWorld(vary);
    await expectNoChange(world, async () => {
      expect((await offline(world, 'status --json')).json).toMatchObject({
        accounts: [
          {
            username: 'alice',
            index_count: 3,
            state: { ok: 2, expired: 1 },
            changes: { new: 0, updated: 0, n_stopped: 3 },
          },
        ],
        state_only: [],
        totals: { ok: 2, expired: 1, deleted: 0, error: 0 },
      });
      expect((await offline(world, 'verify --json')).json).toMatchObject({ threads: 2, python_markdown: 2 });
    });
  });

  test('is synced without a refetch, and its thread folders stay as they are', async () => {
    const { world } = await pythonWorld(vary);
    const before = world.snapshot({ mtimes: true, only: /^Alice/ });

    await online(world, 'sync');

    expect(requested(world, 'thread', 'blocks', 'download')).toEqual([]);
    expect(world.snapshot({ mtimes: true, only: /^Alice/ })).toEqual(before);
    expect(archived(world, 'index/batch_state.json')[TEA].my_tag).toBe('tea');
    expect(archived(world, 'index/library_alice.json').threads[0].search_mode).toBe('RESEARCH');
    expect(archived(world, 'spaces/茶笔记-tea-notes-Xy12Ab.md')).toContain('- alice (owner)');
    expect(archived(world, 'spaces/_no_space.md')).toContain('(../Alice%20Example/search/2026-07-18_');
    await online(world, 'sync');
    expect(kinds(world)).toEqual(['probe', 'list']);
    await online(world, 'usage-backfill');
    expect(kinds(world)).toEqual(['probe']);
    await offline(world, 'verify');
  });

  test('loses no file or key when its threads are fetched again', async () => {
    const { world, folders } = await pythonWorld(vary);
    const isWritten = { only: /^(Alice|relations).*\.md$/ };
    const before = Object.values(world.snapshot(isWritten));
    world.sim.library.get(SOURDOUGH).appendTurn({ question: 'And on holiday?' });

    await online(world, 'sync --force');
    for (const command of ['re-render', 'relations', 'assets-backfill', 'verify'])
      await offline(world, command);

    expect(requested(world, 'download')).toEqual([]);
    expect(Object.values(world.snapshot(isWritten))).toEqual(expect.arrayContaining(before));
    const read = (uuid, name) => readFileSync(join(folders.get(uuid), name), 'utf8');
    expect(read(SOURDOUGH, 'conversation.md')).toContain('And on holiday?');
    expect(read(TEA, 'report.md')).toContain('绿茶宜冷藏');
    expect(JSON.parse(read(SOURDOUGH, 'thread.json')).my_rating).toBe(5);
    expect(readdirSync(join(folders.get(TEA), 'assets/files'))).toEqual(['茶叶储存报告.md']);
  });
});

test("a turn's file that is lost from the Python tool's Markdown is found and rebuilt", async () => {
  const { world, folders } = await pythonWorld();
  rmSync(join(folders.get(SOURDOUGH), 'turns/turn_0002.md'));
  const { json } = await offline(world, 'verify --json', 3);
  expect(json.findings).toMatchObject([
    { path: expect.stringMatching(/turn_0002\.md$/), problem: 'is missing' },
  ]);
  await offline(world, 'verify --repair');
  expect(readdirSync(join(folders.get(SOURDOUGH), 'turns'))).toEqual(['turn_0001.md', 'turn_0002.md']);
});

test("a schedule replaces the Python tool's line", async () => {
  const { world } = await pythonWorld();
  const { json } = await online(world, 'schedule --json');
  expect(archived(world, 'index/cron_snippet.txt')).toBe(`${json.line}\n`);
});
