// Ways in which "complete" could be said too early.
import { hash } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';
import { interruptAt, withSavedLogins } from '../upkeep/support.js';
import {
  age,
  archived,
  DAY,
  edit,
  expectComplete,
  expectGap,
  expectKept,
  gap,
  gaps,
  later,
  naming,
  offline,
  online,
  pathIn,
  requested,
  trySync,
  turnsOf,
} from './support.js';

test('an account that has only exported single threads has never been listed', async () => {
  const world = await createWorld();
  const [thread] = world.sim.library.addMany(3);
  await online(world, `export ${thread.uuid}`);
  await expectGap(world, 'sync', undefined, { account: 'alice', reason: expect.stringContaining('never') });
  await online(world, 'sync');
  await expectComplete(world);
});

test("a configured account that was never synced is a gap of the config's archive", async () => {
  const world = await createWorld({ accounts: ['alice', 'bob'] });
  world.sim.library.add({});
  world.writeConfig({ archive_root: world.out, ...world.accountsConfig() });
  await online(world, 'sync');
  const { code, json } = await world.run(['status', '--check', '--json']);
  expect([code, json.gaps]).toEqual([3, [gap('sync', undefined, { account: 'bob' })]]);
  await world.run(['logout', '--account', 'bob']);
  expect((await world.run(['status', '--check'])).code).toBe(0);
});

test('signing out does not finish a sync that was cut short', async () => {
  const world = await createWorld();
  world.sim.library.add({ space: 'Tea' });
  await interruptAt(world, 'sync', { kind: 'spaces', nth: 1 });
  await withSavedLogins(world, 'logout');
  expect(await gaps(world)).toContainEqual(
    gap('sync', undefined, { remedy: expect.stringContaining('login') }),
  );
  await offline(world, 'status --check', 4);
});

test('a short reply that is believed stays named, and the next sweep asks again', async () => {
  const world = await createWorld({ countsTurns: true });
  const thread = world.sim.library.add({ turns: turnsOf('One.', 'Two.', 'A wombat.') });
  thread.standIn = thread.copy(2);
  await trySync(world);
  await trySync(world);
  await expectComplete(world, gap('behind', thread, { final: true }));

  thread.standIn = undefined;
  await online(world, 'sync');
  expect(requested(world, 'thread')).toEqual([]);
  age(world, 8);
  await online(world, 'sync');
  await expectKept(world, thread, 'wombat');
  await expectComplete(world);
});

test('a download that came short twice is asked for again by --full', async () => {
  const world = await createWorld();
  const content = 'The whole of the plan.';
  const thread = world.sim.library.add({
    mode: 'computer',
    turns: [{ files: [{ name: 'plan.txt', content }] }],
  });
  world.sim.faults.add({ kind: 'download', times: 3, status: 200, body: 'The who' });
  await trySync(world);
  await trySync(world);
  await online(world, 'sync --full');
  await expectComplete(world, gap('file', thread, { final: true, ...naming('plan.txt') }));
  await online(world, 'sync --full');
  expect(world.read(thread, 'assets/files/plan.txt')).toBe(content);
  await expectComplete(world);
});

test.each(['data.csv', 'notes.txt'])(
  'an error page that was saved as %s is found and replaced',
  async (name) => {
    const files = [{ name, content: 'a,b\n1,2\n' }];
    const { world, thread } = await archived({ mode: 'computer', turns: [{ files }] });
    const page = '<!doctype html><title>Not found</title>';
    world.write(pathIn(world, thread, `assets/files/${name}`), page);
    edit(pathIn(world, thread, 'assets/assets_manifest.json'), (text) =>
      text.replace(
        /"size": 8,\s+"sha256": "\w+"/,
        `"size": ${page.length}, "sha256": "${hash('sha256', page)}"`,
      ),
    );
    await expectGap(world, 'file', thread, naming(name));
    await online(world, 'sync');
    expect(world.read(thread, `assets/files/${name}`)).toBe('a,b\n1,2\n');
    await expectComplete(world);
  },
);

test.each([[], ['status --check']])(
  'a plain sync notices a folder put back from a backup, after %j',
  async (check) => {
    const { world, thread, folder } = await archived({});
    const backup = join(world.dir, 'backup');
    cpSync(folder, backup, { recursive: true });
    thread.appendTurn({ answer: 'A wombat.' });
    await online(world, 'sync');
    rmSync(folder, { recursive: true });
    cpSync(backup, folder, { recursive: true });
    if (check) await offline(world, check, 3);

    await online(world, 'sync');
    await expectKept(world, thread, 'wombat');
    await expectComplete(world);
  },
);

test('a gone thread whose raw file is damaged gets its lost Markdown back from the other', async () => {
  const { world, thread } = await archived({ mode: 'computer', turns: turnsOf('A wombat.') });
  world.sim.library.add({});
  thread.delete();
  await online(world, 'sync --full');
  world.write(pathIn(world, thread, 'raw_entries.json'), '');
  rmSync(pathIn(world, thread, 'conversation.md'));
  rmSync(pathIn(world, thread, 'turns'), { recursive: true });

  await online(world, 'sync');
  await expectKept(world, thread, 'wombat');
  await expectComplete(world, gap('damaged', thread, { final: true, name: 'raw_entries.json' }));
});

test("a deleted thread stays settled when its record is rebuilt while this machine's clock is behind", async () => {
  const { world, thread } = await archived({}, { clockOffset: DAY });
  world.sim.library.add({});
  thread.appendTurn();
  await online(world, 'sync');
  later(world);
  thread.appendTurn();
  await online(world, 'index');
  thread.delete();
  await online(world, 'sync --full');
  world.write(pathIn(world, thread, 'thread.json'), '');
  await online(world, 'sync --full');
  await expectComplete(world, gap('behind', thread, { final: true }));
});

test("the user's front matter is carried over as it was written", async () => {
  const { world, thread } = await archived({});
  const added = 'zip: 01234\nversion: 1.10\nquoted: "7"\n';
  edit(pathIn(world, thread, 'conversation.md'), (text) => text.replace('\n---\n', `\n${added}---\n`));
  thread.appendTurn({ answer: 'A wombat.' });
  await online(world, 'sync');
  expect(world.read(thread)).toContain(`\n${added}---\n`);
  expect(world.read(thread)).toContain('wombat');
  await offline(world, 'verify');
});
