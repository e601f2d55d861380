// A Computer thread can name one file twice: by the handle of the tool that wrote it, and by a download.
import { expect, test } from 'vitest';
import { findSuperseded } from '../../src/thread/history/superseded.ts';
import { entry, threadOf } from './samples.js';

const handle = (id, path, { created_at, ...preview } = {}) => ({
  uuid: `toolu_${id}`,
  asset_type: 'DOC_FILE',
  preview_info: [{ file_handle: `file:${path}`, ...preview }],
  created_at,
});
const download = (uuid, filename, fields) => ({
  uuid,
  asset_type: 'DOC_FILE',
  download_info: [{ filename, url: `https://files.example.com/${uuid}/${filename}` }],
  ...fields,
});
const threadWith = (...turns) =>
  threadOf(
    ...turns.map((assets, index) =>
      entry({
        id: `turn-${index}`,
        blocks: [{ intended_usage: 'unified_assets', unified_assets_block: { assets } }],
      }),
    ),
  );
const WRITTEN = handle('1', 'notes/plan.md');
const SHARED = download('d', 'plan.md');
const DRAFT = { streamed_content_chunks: ['# Pl'] };

test.each([
  ['a handle and its download are one file', [[WRITTEN, SHARED]], ['d']],
  ['the download may be listed first', [[SHARED, WRITTEN]], ['d']],
  ['the download may come in a later turn', [[WRITTEN], [SHARED]], ['d']],
  [
    'the start of the text gives way to the download',
    [[handle('1', 'plan.md', { ...DRAFT, is_streaming: true }), SHARED]],
    ['d'],
  ],
  ['a whole text is kept', [[handle('1', 'plan.md', DRAFT), SHARED]], ['toolu_1', 'd']],
  ['a file written again after it was shared stays', [[SHARED], [WRITTEN]], ['d', 'toolu_1']],
  [
    'times count for more than places',
    [
      [handle('1', 'plan.md', { created_at: '1800000009' })],
      [download('d', 'plan.md', { created_at: '1800000001' })],
    ],
    ['toolu_1', 'd'],
  ],
  [
    'a version that was never shared stays',
    [[WRITTEN], [handle('2', 'notes/plan.md'), SHARED]],
    ['toolu_1', 'd'],
  ],
  [
    'namesakes in two folders both stay',
    [[WRITTEN, handle('2', 'old/plan.md'), SHARED]],
    ['toolu_1', 'toolu_2', 'd'],
  ],
  ['a handle of another name stays', [[handle('1', 'other.md'), SHARED]], ['toolu_1', 'd']],
])('%s', (_, turns, ids) => {
  expect(threadWith(...turns).files.map(({ id }) => id)).toEqual(ids);
});

test('the turn that wrote a file lists its download once', () => {
  expect(threadWith([WRITTEN, SHARED]).turns[0].files.map(({ id }) => id)).toEqual(['d']);
});

test('a handle that gets its download later is not taken for lost', () => {
  expect(findSuperseded(threadWith([WRITTEN], [SHARED]), [threadWith([WRITTEN])])).toEqual([]);
});
