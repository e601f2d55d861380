import { describe, expect, test } from 'vitest';
import { parseThread } from '../../src/thread/parse.ts';
import { threadsInExport } from '../../src/thread/raw/exports.ts';
import { hasRealSamples, readReal, render, threadOf } from '../thread/samples.js';

const realThread = (file) =>
  parseThread({ plain: threadsInExport(JSON.parse(readReal(`threads/${file}`)))[0] });

/** Only the letters, since two exporters differ in marks, links and the notation of maths. */
const letters = (markdown) => markdown.replace(/\]\(http[^\s)]*\)/g, '').replace(/\P{L}/gu, '');

function expectAnswersAndSources(thread) {
  const conversation = render(thread).get('conversation.md');
  expect(thread).toMatchObject({ surprises: [], finished: true, files: [] });
  for (const { answer, sources } of thread.turns) {
    expect(letters(conversation)).toContain(letters(answer.text));
    expect(sources.length).toBeGreaterThan(0);
    for (const { url } of sources) expect(conversation).toContain(url.split(/[()$]/)[0]);
  }
}

describe.skipIf(!hasRealSamples)('real samples', () => {
  test.each([
    ['2024-09-pro-steps-2turns.entries.json', 2],
    ['2024-12-algorithms-15turns-latex.entries.json', 15],
    ['2024-12-hi-1turn.entries.json', 1],
    ['2024-12-retention-2turns.entries.json', 2],
    ['2026-08-search-2turns-images.json', 2],
  ])('%s keeps the answers and sources of its %i turns', (file, turns) => {
    const thread = realThread(file);
    expect(thread.turns).toHaveLength(turns);
    expectAnswersAndSources(thread);
  });

  test.each(['2026-05-fetch-url.events.jsonl', '2026-07-search-complete.sse', '2026-08-search-complete.sse'])(
    'the last frame of %s is a whole turn',
    (file) => {
      const frames = readReal(`streams/${file}`).match(/\{.*"backend_uuid".*\}/g);
      expectAnswersAndSources(threadOf(JSON.parse(frames.at(-1))));
    },
  );

  test.each(['2024-12-algorithms-15turns-latex', '2024-12-retention-2turns'])(
    '%s agrees with an independent export',
    (name) => {
      const reference = readReal(`exports/${name}.savemychatbot.md`);
      const conversation = render(realThread(`${name}.entries.json`)).get('conversation.md');
      const urls = reference
        .match(/(?<=\]\()https?:[^\s()]+/g)
        .filter((url) => !/perplexity\.ai\/search|save\.hugocollin/.test(url));
      const sentences = reference
        .split('## AI answer')
        .slice(1)
        .flatMap(
          (part) =>
            part
              .split('**Sources:**')[0]
              .split(/^## User/m)[0]
              .match(/[A-Z][\w ,']{60,}/g) ?? [],
        );
      expect(Math.min(urls.length, sentences.length)).toBeGreaterThan(0);
      expect(urls.filter((url) => !conversation.includes(url))).toEqual([]);
      expect(sentences.filter((line) => !letters(conversation).includes(letters(line)))).toEqual([]);
    },
  );
});
