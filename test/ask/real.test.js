import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { eventsIn } from '../../src/simulator/endpoints/answer-stream.ts';
import { hasRealSamples, realSample } from '../support/samples.js';
import { ANSWER, AS_TERMINAL, NO_HEARTBEATS, questionsSent, sse, startAsk, worldWith } from './helpers.js';

const COMPLETE = [
  '2026-05-fetch-url.events.jsonl',
  '2026-07-search-complete.sse',
  '2026-08-search-complete.sse',
];
const TRUNCATED = ['2026-07-search-truncated.sse', '2026-08-search-truncated.sse'];
const CLARIFY = '2026-08-research-clarify.frames.json';
const wholeAndInPieces = (names) => names.flatMap((name) => [undefined, 7].map((pieces) => [name, pieces]));

function recording(name) {
  const text = readFileSync(realSample('streams', name), 'utf8');
  if (name.endsWith('.sse')) return text;
  return sse(
    name.endsWith('.json')
      ? Object.values(JSON.parse(text))
      : text
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line)),
  );
}

function stated(replay) {
  const { blocks } = eventsIn(replay).findLast((event) => event.final_sse_message);
  const block = (usage) => blocks.find((candidate) => candidate.intended_usage === usage);
  const answer =
    block('ask_text')?.markdown_block.answer ??
    block('workflow_root').workflow_block.steps.at(-1).items[0].payload.text_payload.text;
  return { answer, urls: block('web_results').web_result_block.web_results.map(({ url }) => url) };
}

describe.skipIf(!hasRealSamples)('captured streams', () => {
  test.each(wholeAndInPieces(COMPLETE))(
    '%s gives its answer and sources (pieces: %s)',
    async (name, pieces) => {
      const replay = recording(name);
      const world = await worldWith({ replay, pieces });

      const { code, json, stderr } = await world.ask('ask', 'Why?');

      const { answer, urls } = stated(replay);
      expect([code, questionsSent(world)], stderr).toEqual([0, 1]);
      expect(json.answer).toBe(answer.trim());
      expect(json.sources.map(({ url }) => url)).toEqual(urls);
    },
  );

  test.each(COMPLETE)('a terminal gets the text of %s once, as it is written', async (name) => {
    const replay = recording(name);
    const world = await worldWith({ replay, eventGap: 2 }, NO_HEARTBEATS);
    const withoutMarks = (text) => text.replace(/\[\d+\]/g, '').trim();

    const { stdout } = await startAsk(world, ['ask', 'Why?', '--no-export'], AS_TERMINAL).done;

    expect(withoutMarks(stdout.split('\n\nSources:')[0])).toBe(withoutMarks(stated(replay).answer));
  });

  test.each(wholeAndInPieces([...TRUNCATED, CLARIFY]))('%s recovers (pieces: %s)', async (name, pieces) => {
    const world = await worldWith({ replay: recording(name), pieces });

    const { code, json } = await world.ask('ask', 'Why?');

    expect([code, json.answer, questionsSent(world)]).toEqual([0, ANSWER, 1]);
  });

  test.each(TRUNCATED)('%s fails clearly when its thread stays away', async (name) => {
    const world = await worldWith({ replay: recording(name), missingReads: Infinity }, { reconnect: false });

    const { code, json } = await world.ask('ask', 'Why?');

    expect([code, json.answer, questionsSent(world)]).toEqual([1, null, 1]);
    expect(json.error).toMatch(/not complete.*pplx-ask wait/);
  });

  test('the questions of research are shown with their options', async () => {
    const world = await worldWith({ replay: eventsIn(recording(CLARIFY)).slice(0, 1) });

    const { stderr } = await world.ask('ask', 'Why?', '--mode', 'deep-research');

    expect(stderr).toMatch(/Perplexity asks: What output format.*\n {4}- Report/);
  });
});
