import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseThread } from '../../src/thread/parse.ts';
import { threadsInExport } from '../../src/thread/raw/exports.ts';
import { isReplyContainedIn, joinPages, withoutSecrets } from '../../src/thread/raw/replies.ts';
import { entry, madeRaw, madeThread, reply } from './samples.js';

const ids = ({ entries }) => entries.map(({ backend_uuid }) => backend_uuid).join('');

test('pages are joined without the entry that they repeat, under the first metadata', () => {
  const joined = joinPages([
    { thread_metadata: { title: 'Tides' }, entries: [entry({ id: 'a' }), entry({ id: 'b' })] },
    {
      thread_metadata: { title: '' },
      entries: [entry({ id: 'b' }), entry({ id: 'c' })],
      background_entries: null,
    },
  ]);
  expect(ids(joined)).toBe('abc');
  expect(joined.thread_metadata).toEqual({ title: 'Tides' });
});

describe('withoutSecrets', () => {
  test('blanks the token at any depth of JSON in strings, and changes nothing else', () => {
    const text = fc.string({ unit: fc.constantFrom('"', '\\', 'a', '\n', ':') });
    fc.assert(
      fc.property(text, text, fc.nat(3), fc.nat(1), (token, other, depth, indent) => {
        const wrap = (value, levels) =>
          JSON.stringify(
            { other, read_write_token: value, inner: levels && wrap(value, levels - 1) },
            null,
            indent,
          );
        expect(withoutSecrets(wrap(token, depth))).toBe(wrap('', depth));
      }),
      { seed: 1 },
    );
  });

  test('leaves valid JSON when a text breaks off inside a token', () => {
    const json = JSON.stringify({ text: '{"read_write_token": "abc', next: 'kept' });
    expect(JSON.parse(withoutSecrets(json)).next).toBe('kept');
  });
});

describe('isReplyContainedIn', () => {
  const edited = (raw, from, to) => JSON.parse(JSON.stringify(raw).replaceAll(from, to));

  test('overlooks new turns, update times, counters, tokens, signatures and spacing', () => {
    const older = madeRaw('deep-research').plain;
    const newer = edited(older, 'MADE-UP', 'fresh~_-');
    for (const turn of newer.entries) {
      Object.assign(turn, {
        updated_us: 1,
        read_write_token: '',
        text: JSON.stringify(JSON.parse(turn.text), null, 1),
      });
    }
    newer.entries.push(entry());
    expect(isReplyContainedIn(older, newer)).toBe(true);
    expect(
      isReplyContainedIn(
        reply({ social_info: { view_count: 1 } }),
        reply({ social_info: { view_count: 2 } }),
      ),
    ).toBe(true);
  });

  test('notices a changed word, a lost turn, a lost run and a lost shared file', () => {
    const older = madeRaw('computer').plain;
    expect(isReplyContainedIn(older, edited(older, 'shaded', 'sunny'))).toBe(false);
    expect(isReplyContainedIn(older, { ...older, entries: older.entries.slice(1) })).toBe(false);
    expect(isReplyContainedIn(older, { ...older, background_entries: [] })).toBe(false);
    expect(isReplyContainedIn(older, { ...older, thread_metadata: {} })).toBe(false);
  });
});

describe('threadsInExport', () => {
  const [a, b] = ['a', 'b'].map((id) => entry({ id, thread_url_slug: 'one' }));
  const c = entry({ id: 'c', thread_url_slug: 'two' });

  test.each([
    ['a reply', reply(a, b), ['ab']],
    ['bare entries', [a, b], ['ab']],
    ['the entries of two threads', [a, c, b], ['ab', 'c']],
    ['pages', [reply(a), reply(a, b)], ['ab']],
    ['two threads', [reply(a), reply(c), reply(b)], ['ab', 'c']],
    [
      'replies that name no thread',
      [{ ...reply(entry()), has_next_page: true }, reply(entry({ id: 'b' })), reply(entry({ id: 'c' }))],
      ['ab', 'c'],
    ],
    ['two tellings of a turn', [reply(a), reply({ ...a, text: 'Otherwise.' })], ['a', 'a']],
    ['library rows', [{ uuid: 'a', query_str: 'Why?', title: 'Why?' }], []],
    ['thread.json', { web_uuid: 'a', title: 'Why?' }, []],
    ['a log', { entries: [{ text: 'started' }] }, []],
    ['null', null, []],
  ])('reads %s', (_, value, expected) => {
    expect(threadsInExport(value).map(ids)).toEqual(expected);
  });

  test('keeps both forms of a thread that are saved side by side', () => {
    const { plain, blocks } = madeRaw('computer');
    const threads = threadsInExport([plain, blocks]);
    expect(threads.map((joined) => parseThread({ plain: joined }))).toEqual([madeThread('computer')]);
  });
});
