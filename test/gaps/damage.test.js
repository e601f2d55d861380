// Files of the archive that are deleted, cut or rolled back.
import { existsSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listFiles } from '../support/tree.js';
import {
  age,
  archived,
  expectComplete,
  expectGap,
  expectKept,
  firstVersion,
  gap,
  gaps,
  naming,
  offline,
  online,
  readableIn,
  requested,
  tryOffline,
  trySync,
  turnsOf,
} from './support.js';

const WAYS = { deleted: (file) => rmSync(file), cut: (file) => truncateSync(file, 5) };
const OFFLINE = ['verify --repair', 're-render', 'assets-backfill', 'sync-space', 'spaces'];
const COMPUTER = {
  mode: 'computer',
  turns: [{ answer: 'aardvark', files: [{ name: 'plan.txt', content: 'The whole plan' }] }],
};

/** The first answer, "aardvark", is now only in a version and in the Markdown. */
async function rewritten() {
  const scene = await archived({ turns: turnsOf('aardvark') });
  const before = (name) => readFileSync(join(scene.folder, name));
  const old = Object.fromEntries(
    ['raw_entries.json', 'thread.json', 'conversation.md'].map((name) => [name, before(name)]),
  );
  scene.thread.rewriteAnswer(0, 'capybara');
  await online(scene.world, 'sync');
  return { ...scene, rollBack: (name) => writeFileSync(join(scene.folder, name), old[name]) };
}

async function expectMarkdownUntouched(world, thread) {
  const markdown = world.read(thread);
  for (const command of OFFLINE) {
    await tryOffline(world, command);
    expect(world.read(thread), command).toBe(markdown);
  }
}

describe.each([
  ['lost', (folder) => rmSync(join(folder, '.versions'), { recursive: true })],
  ['cut short', (folder) => truncateSync(join(firstVersion(folder), 'raw_entries.json'), 100)],
])('when a version is %s', (_, damage) => {
  test('it is named, and no offline command overwrites the Markdown', async () => {
    const { world, thread, folder } = await rewritten();
    damage(folder);
    const named = gap('damaged', thread, { ...naming('.versions'), final: expect.any(Boolean) });
    expect(await gaps(world)).toEqual([named]);
    expect(await gaps(world, 'verify')).toEqual([named]);
    await expectMarkdownUntouched(world, thread);
    await expectKept(world, thread, 'aardvark');
  });

  test('a fetch moves its text to recovered.md, and the gap is final', async () => {
    const { world, thread, folder } = await rewritten();
    damage(folder);
    for (const answer of ['narwhal', 'okapi']) {
      thread.appendTurn({ answer });
      await trySync(world);
      expect(world.read(thread)).toContain(answer);
      expect(world.read(thread)).toContain('(recovered.md)');
      expect(world.read(thread, 'recovered.md')).toContain('aardvark');
    }
    await expectKept(world, thread, 'aardvark');
    await expectComplete(world, gap('damaged', thread, { ...naming('.versions'), final: true }));
  });
});

test('an older raw file that a drive restores is named, and the thread is fetched again', async () => {
  const { world, thread, rollBack } = await rewritten();
  rollBack('raw_entries.json');
  await expectGap(world, 'damaged', thread, naming('raw_entries.json'));
  await expectMarkdownUntouched(world, thread);
  await expectKept(world, thread, 'capybara');

  await online(world, 'sync');
  expect(world.read(thread, 'raw_entries.json')).toContain('capybara');
  await expectKept(world, thread, 'aardvark');
  await expectComplete(world);
});

test('an older thread.json that a drive restores is noticed and mended', async () => {
  const { world, thread, rollBack } = await rewritten();
  rollBack('thread.json');
  await expectGap(world, expect.stringMatching(/damaged|behind/), thread);
  await online(world, 'sync');
  for (const word of ['aardvark', 'capybara']) await expectKept(world, thread, word);
  await expectComplete(world);
});

describe.each(Object.keys(WAYS))('a file that is %s', (way) => {
  test.each(['raw_entries.json', 'raw_blocks.json', 'thread.json', 'assets/files/plan.txt'])(
    'is noticed by plain status and mended by plain sync: %s',
    async (name) => {
      const { world, thread, folder } = await archived(COMPUTER);
      WAYS[way](join(folder, name));
      await expectGap(world, expect.stringMatching(/damaged|file|second-reply/), thread);

      await online(world, 'sync');
      expect([...world.folders().values()]).toEqual([folder]);
      expect(world.read(thread, 'assets/files/plan.txt')).toBe('The whole plan');
      await expectKept(world, thread, 'aardvark');
      await expectComplete(world);
    },
  );

  test('and that was the raw of a deleted thread leaves the Markdown as the last copy, for good', async () => {
    const { world, thread, folder } = await archived({ turns: turnsOf('aardvark') });
    world.sim.library.add();
    thread.delete();
    WAYS[way](join(folder, 'raw_entries.json'));
    await trySync(world, '--full');
    for (const command of OFFLINE) await tryOffline(world, command);
    await expectKept(world, thread, 'aardvark');
    await expectComplete(world, gap('damaged', thread, { ...naming('raw_entries.json'), final: true }));
  });
});

test('an answer that only the Markdown still has survives a rewrite at the service', async () => {
  const { world, thread, folder } = await archived({ turns: turnsOf('aardvark') });
  rmSync(join(folder, 'raw_entries.json'));
  thread.rewriteAnswer(0, 'capybara');
  await trySync(world);
  expect(world.read(thread, 'recovered.md')).toContain('aardvark');
  for (const word of ['aardvark', 'capybara']) await expectKept(world, thread, word);
});

test.each([
  ['missing', ({ folder }) => rmSync(join(folder, 'conversation.md'))],
  ['stale', ({ rollBack }) => rollBack('conversation.md')],
])('%s Markdown is a gap, and a sweep makes it again without a fetch', async (_, damage) => {
  const scene = await rewritten();
  const { world, thread } = scene;
  const markdown = world.read(thread);
  damage(scene);
  for (const command of ['status --check', 'verify'])
    expect(await gaps(world, command)).toEqual([gap('damaged', thread, naming('conversation.md'))]);

  age(world, 8);
  await online(world, 'sync');
  expect(requested(world, 'thread')).toEqual([]);
  expect(world.read(thread)).toBe(markdown);
  await expectComplete(world);
});

describe("a space's instructions", () => {
  const SPACE = { space: { title: 'Leaves', instructions: 'pangolin' } };

  test.each([
    ['lost', (file) => rmSync(file)],
    ['emptied', (file) => writeFileSync(file, '')],
    ['reset', (file) => writeFileSync(file, '{}')],
  ])('current and earlier, outlive a space_meta.json that is %s', async (_, damage) => {
    const { world, thread } = await archived(SPACE);
    const { space } = thread;
    space.instructions = 'heron';
    await online(world, 'sync --full');
    expect(listFiles(join(world.out, 'raw/spaces', space.uuid))).not.toEqual([]);

    damage(join(world.out, 'index/space_meta.json'));
    const page = `spaces/${space.slug}.md`;
    await tryOffline(world, 'spaces');
    for (const word of ['pangolin', 'heron']) expect(readableIn(world, word)).toContain(page);
    space.instructions = 'ibex';
    await online(world, 'sync --full');
    for (const word of ['pangolin', 'heron', 'ibex']) expect(readableIn(world, word)).toContain(page);
    await expectComplete(world);
  });

  test('stay readable when the page is their last copy', async () => {
    const { world, thread } = await archived(SPACE);
    rmSync(join(world.out, 'raw/spaces'), { recursive: true, force: true });
    rmSync(join(world.out, 'index/space_meta.json'));
    thread.space.instructions = 'heron';
    await trySync(world, '--full');
    for (const word of ['pangolin', 'heron']) expect(readableIn(world, word), word).not.toEqual([]);
  });

  test('are asked for when the row has no such key', async () => {
    const { world, thread } = await archived(SPACE, { listsInstructions: false });
    expect(readableIn(world, 'pangolin')).toContain(`spaces/${thread.space.slug}.md`);
    await expectComplete(world);
  });

  test('are a gap while they cannot be read', async () => {
    const { world } = await archived({}, { listsInstructions: false });
    world.sim.library.add(SPACE);
    world.sim.faults.add({ kind: 'space', status: 404, times: Number.POSITIVE_INFINITY });
    await trySync(world);
    await expectGap(world, 'space');

    world.sim.faults.clear();
    await online(world, 'sync');
    await expectComplete(world);
  });

  test("are not overwritten with another account's cookies", async () => {
    const { world } = await archived(SPACE, { accounts: ['alice', 'bob'] });
    const only = /^spaces\/|^index\/space_/;
    const before = world.snapshot({ only });
    world.writeCookies(world.sim.logins.signIn('bob'));
    world.writeConfig({ default_account: 'alice', accounts: { alice: { display_name: 'alice' } } });
    rmSync(world.env.XDG_STATE_HOME, { recursive: true });
    await online(world, 'spaces --fetch-meta --account alice', 4);
    expect(world.sim.requests('space', 'spaces')).toEqual([]);
    expect(world.snapshot({ only })).toEqual(before);
  });
});

test('a read_write_token in a raw file is a finding, and repair blanks it', async () => {
  const { world, thread, folder } = await archived();
  const reply = JSON.parse(world.read(thread, 'raw_entries.json'));
  reply.entries[0].read_write_token = thread.token;
  // The Python tool's record knows nothing of its raw files.
  const { web_uuid, psc_uuid, url, title, mode, author, lastUpdated, exported_at } = world.readJson(thread);
  const record = { web_uuid, psc_uuid, url, title, mode, author, lastUpdated, exported_at };
  writeFileSync(join(folder, 'thread.json'), JSON.stringify(record));
  writeFileSync(join(folder, 'raw_entries.json'), JSON.stringify(reply));
  rmSync(join(world.out, 'index/batch_state.json'));

  const { stdout } = await offline(world, 'verify', 3);
  expect(stdout).toMatch(/raw_entries\.json.*token/);
  expect(stdout).not.toContain('simsecret');
  await tryOffline(world, 'verify --repair');
  expect(JSON.stringify(world.snapshot())).not.toContain('simsecret');
  expect(existsSync(join(folder, 'raw_entries.json'))).toBe(true);
  await offline(world, 'verify');
});
