import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';
import { serve } from '../viewer/reader.js';
import { connect } from './client.js';

async function sharedArchive() {
  const world = await createWorld();
  world.sim.logins.add('bob');
  world.writeConfig();
  const add = (account, title, uuid, space) =>
    world.sim.library.add({
      account,
      title,
      uuid,
      space,
      turns: [
        { question: title, answer: 'A pond with reeds.', files: [{ name: 'notes.txt', content: title }] },
      ],
    });
  const hers = add('alice', 'Herons', 'aaaa1111-0000-4000-8000-000000000001');
  const his = add('bob', 'Diagnosis', 'aaaa2222-0000-4000-8000-000000000002', 'Clinic');
  for (const name of ['alice', 'bob']) {
    const cookies = world.writeCookies(world.sim.logins.signIn(name), `${name}.txt`);
    const { code, stderr } = await world.run([
      'batch',
      '--account',
      name,
      '--cookies',
      cookies,
      '--out',
      world.out,
    ]);
    expect(code, stderr).toBe(0);
  }
  return { world, hers, his };
}

test("an agent cannot reach beyond the server's --account", async () => {
  const { world, his } = await sharedArchive();
  const { call } = await connect(world, '--account', 'alice');
  const data = async (...args) => (await call(...args)).structuredContent;
  expect((await data('search_archive', { query: 'pond' })).hits).toMatchObject([{ title: 'Herons' }]);
  expect((await data('search_archive', { query: 'pond', account: 'bob' })).hits).toEqual([]);
  expect(await data('list_threads', { account: 'bob' })).toMatchObject({ threads: [], total: 0 });
  expect(await data('list_threads', { account: '' })).toMatchObject({ total: 1 });
  expect(await call('read_thread', { uuid: his.uuid })).toMatchObject({ isError: true });
  expect((await call('read_thread', { uuid: 'aaaa' })).content[0].text).toContain('Herons');
});

test('typos, related threads, spaces and files keep to --account too', async () => {
  const { world, hers, his } = await sharedArchive();
  const asks = [
    ['search_archive', { query: 'diagnossis' }],
    ['search_archive', { query: 'diagnosis of herons' }],
    ['search_archive', { query: his.uuid }],
    ['related_threads', { uuid: hers.uuid }],
    ['list_spaces', {}],
    ['read_file', { uuid: his.uuid, name: 'notes.txt' }],
  ];
  const [open, confined] = [await connect(world), await connect(world, '--account', 'alice')];
  for (const ask of asks) {
    expect(JSON.stringify(await open.call(...ask)), ask[0]).toMatch(/Diagnosis|Clinic/);
    expect(JSON.stringify(await confined.call(...ask)), ask[0]).not.toMatch(/Diagnosis|Clinic/);
  }
});

test('--account confines show and the reader', async () => {
  const { world, hers, his } = await sharedArchive();
  expect((await world.export('show', his.uuid)).code).toBe(0);
  expect((await world.export('show', his.uuid, '--account', 'alice')).code).toBe(1);
  expect((await world.export('list', '--account', '')).code).toBe(2);

  const reader = await serve(world, ['--no-open', '--account', 'alice']);
  expect((await reader.read(`/thread/${hers.uuid}`)).status).toBe(200);
  for (const path of [`/thread/${his.uuid}`, `/thread/${his.uuid}/conversation.md`])
    expect((await reader.read(path)).status).toBe(404);
  for (const path of ['/', '/?q=pond', '/health']) {
    const { status, text } = await reader.read(path);
    expect(status).toBe(200);
    expect(text).not.toMatch(/Diagnosis|Clinic|\bbob\b/);
  }
});

test("damage is warned of in the account's own threads only", async () => {
  const { world, hers, his } = await sharedArchive();
  for (const folder of [hers, his].map((thread) => world.folderOf(thread)))
    for (const name of ['raw_entries.json', 'thread.json']) writeFileSync(join(folder, name), '{');
  const { stdout, stderr } = await world.export('list', '--account', 'alice');
  expect(stderr).toMatch(/may miss text in .*Herons/);
  expect(stdout + stderr).not.toContain('Diagnosis');
});
