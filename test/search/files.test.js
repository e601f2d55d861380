import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { ASSET_FILES } from '../../src/archive/layout.ts';
import { archiveOf, pdfOf } from './support.js';

const withFiles = (...files) => ({
  title: 'Plans',
  turns: [{ question: 'Plan it', answer: 'Done.', sources: [], files }],
});

test('a saved file is found by its name and by its text, however it is encoded', async () => {
  const { hits } = await archiveOf(
    withFiles(
      { name: 'budget-2026.csv', content: 'item,cost\r\nwheelbarrow,80\r\n' },
      { name: 'wide.txt', content: Buffer.from('\ufeffA trowel', 'utf16le') },
      { name: 'western.csv', content: Buffer.from('Gießkanne;3', 'latin1') },
      { name: 'page.html', content: '<p class="marrow">A <b>spade</b></p>' },
      { name: 'seeds.pdf', content: pdfOf('BT /F1 12 Tf 20 20 Td (Sow kohlrabi early) Tj ET') },
    ),
  );
  const fileOf = async (query) =>
    (await hits('--exact', query)).map(({ found_in, file }) => `${found_in} ${file}`);

  expect(await fileOf('budget-2026.csv')).toEqual(['file budget-2026.csv']);
  expect(await fileOf('wheelbarrow')).toEqual(['file budget-2026.csv']);
  expect(await fileOf('trowel')).toEqual(['file wide.txt']);
  expect(await fileOf('Gießkanne')).toEqual(['file western.csv']);
  expect(await fileOf('spade')).toEqual(['file page.html']);
  expect(await fileOf('marrow')).toEqual([]);
  expect(await hits('kohlrabi')).toMatchObject([
    { file: 'seeds.pdf', turn: 1, snippet: 'Sow kohlrabi early' },
  ]);
});

test('a PDF that is damaged, huge or endless is skipped by name, and is still found by that name', async () => {
  const endless = pdfOf(deflateSync(Buffer.alloc(400e6, 'q Q ')).toString('latin1'), '/Filter /FlateDecode');
  const { succeed, hits } = await archiveOf(
    withFiles(
      { name: 'torn.pdf', content: '%PDF-1.4\nnothing follows' },
      { name: 'atlas.pdf', content: Buffer.concat([pdfOf(''), Buffer.alloc(31e6, ' ')]) },
      { name: 'endless.pdf', content: endless },
      { name: 'sound.pdf', content: pdfOf('BT /F1 12 Tf 20 20 Td (kohlrabi) Tj ET') },
    ),
  );

  const { stderr, json } = await succeed('search', '--json', 'kohlrabi');

  expect(json.hits).toMatchObject([{ file: 'sound.pdf' }]);
  expect(stderr).toMatch(/torn\.pdf: it cannot be read/);
  expect(stderr).toMatch(/atlas\.pdf: it is larger than 30 MB/);
  expect(stderr).toMatch(/endless\.pdf: reading it takes (more than 10 seconds|too much memory)/);
  for (const name of ['torn.pdf', 'atlas.pdf', 'endless.pdf'])
    expect(await hits(name)).toMatchObject([{ file: name }]);
}, 120_000);

test('saved HTML and JSON are searched as they read', async () => {
  const page =
    '<style>.zorp{}</style><script>if (a<b) blip()</script><p>K&auml;se hyper<b>link</b>ed</p><p>&lt;end&#62;</p>';
  const { hits } = await archiveOf(
    withFiles(
      { name: 'page.html', content: page },
      { name: 'data.json', content: String.raw`{"a":"line\nplatypus M\u00fcller C:\\new"}` },
    ),
  );
  expect(await hits('Käse hyperlinked')).toMatchObject([{ match: 'all', snippet: 'Käse hyperlinked <end>' }]);
  expect(await hits('platypus Müller new')).toMatchObject([{ match: 'all', file: 'data.json' }]);
  expect(await hits('zorp OR blip')).toEqual([]);
});

test('re-render makes search follow files that were changed or deleted by hand', async () => {
  const { world, threads, succeed, hits } = await archiveOf(
    withFiles({ name: 'notes.txt', content: 'axolotl' }, { name: 'gone.txt', content: 'numbat' }),
  );
  expect(await hits('axolotl numbat')).toMatchObject([{ match: 'all' }]);
  const files = join(world.folderOf(threads[0]), ASSET_FILES);
  writeFileSync(join(files, 'notes.txt'), 'capybara');
  rmSync(join(files, 'gone.txt'));

  await succeed('re-render');

  expect(await hits('capybara')).toMatchObject([{ file: 'notes.txt' }]);
  expect(await hits('axolotl OR numbat')).toEqual([]);
});
