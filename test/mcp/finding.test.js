import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { archiveOf, pdfOf, saying } from '../search/support.js';
import { connect } from './client.js';

test('an agent can ask a whole question, follow related threads and list the spaces', async () => {
  const { world, threads } = await archiveOf(
    saying('The Moon pulls the ocean into two tidal bulges.', { title: 'Tides', space: 'Sea' }),
    saying('A full Moon makes the ocean rise higher.', { title: 'Springs', space: 'Sea' }),
    saying('Feed the starter with flour.', { title: 'Bread' }),
  );
  const { call } = await connect(world);
  const data = async (...args) => (await call(...args)).structuredContent;
  const query = 'Why does the ocean have two bulges every day?';

  expect(await data('search_archive', { query })).toMatchObject({
    match: 'near',
    hits: [{ title: 'Tides' }, { title: 'Springs' }],
  });
  expect((await data('search_archive', { query, exact: true })).hits).toEqual([]);
  expect((await data('related_threads', { uuid: threads[0].uuid })).threads).toMatchObject([
    { title: 'Springs' },
  ]);
  expect((await data('list_spaces')).spaces).toMatchObject([{ title: 'Sea', threads: 2 }]);
});

test("an agent can read a thread's saved text files and PDFs, and nothing else", async () => {
  const files = [
    { name: 'long.txt', content: 'A line of notes.\n'.repeat(2000) },
    { name: 'seeds.pdf', content: pdfOf('BT /F1 12 Tf 20 20 Td (Sow early) Tj ET') },
    { name: 'data.bin', content: Buffer.from([1, 0, 2, 0]) },
  ];
  const { world, threads } = await archiveOf({ turns: [{ question: 'Plan it', answer: 'Done.', files }] });
  const [{ uuid }] = threads;
  symlinkSync(world.write('outside.txt', 'private'), join(world.folderOf(uuid), 'assets/files/link.txt'));
  const { call } = await connect(world);
  const read = async (name, page) =>
    (await call('read_file', { uuid, name, page })).content.map(({ text }) => text);

  expect((await call('read_file', { uuid })).structuredContent.files.sort()).toEqual([
    'data.bin',
    'long.txt',
    'seeds.pdf',
  ]);
  const [first, second] = [await read('long.txt'), await read('long.txt', 2)];
  expect(first[0] + second[0]).toBe(files[0].content);
  expect(first[1]).toContain('call read_file with page 2');
  expect((await read('seeds.pdf'))[0]).toContain('Sow early');
  expect((await read('data.bin'))[0]).toContain('neither text nor a PDF');
  for (const name of ['link.txt', '../../thread.json'])
    expect((await read(name))[0]).toContain('has no saved file');
});
