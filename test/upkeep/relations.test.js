import fc from 'fast-check';
import { expect, test } from 'vitest';
import { promptKey } from '../../src/thread/facts/signals.ts';
import { createWorld } from '../support/world.js';
import { archived, expectNoChange, offline, online } from './support.js';

test('every kind of edge is found, with its evidence', async () => {
  const world = await createWorld();
  const { library } = world.sim;
  const asking = (question, more) => library.add({ turns: [{ question, answer: 'Yes.', ...more }] });
  const first = library.add({
    title: 'Tides',
    space: 'Sea',
    wordySlug: true,
    turns: [{ question: 'Why two tides?' }],
  });
  const second = asking('  ＷＨＹ two\ntides。');
  const third = asking('why two tides');
  const citing = asking(`What about ${second.uuid.toUpperCase()} and 00000000-0000-4000-8000-000000000000?`, {
    answer: `See https://www.perplexity.ai/search/${first.slug}. Also ${first.uuid}.`,
    sources: [{ name: 'Mine', url: `https://www.perplexity.ai/computer/tasks/${third.uuid}?view=1` }],
  });
  const task = library.add({
    mode: 'computer',
    turns: [{ question: 'Plan', subAgents: [{ name: 'Scout', answer: 'Done.' }] }],
  });
  await online(world, 'batch');

  await offline(world, 'relations');

  const edges = archived(world, 'relations/edges.jsonl')
    .trim()
    .split('\n')
    .map((line) => Object.values(JSON.parse(line)));
  const { slug } = first.space;
  expect(edges).toEqual([
    [first.uuid, `space:${slug}`, 'same_space', `member of ${slug}`],
    [first.uuid, second.uuid, 'same_prompt', expect.stringContaining('same first query (manual_resend): ')],
    [second.uuid, third.uuid, 'same_prompt', 'same first query (manual_resend): why two tides'],
    [task.uuid, expect.any(String), 'subagent_of', 'Scout'],
    [citing.uuid, first.uuid, 'references', 'thread link in answer/citation; uuid mentioned in content'],
    [citing.uuid, third.uuid, 'references', 'thread link in answer/citation'],
    [citing.uuid, second.uuid, 'references', 'uuid mentioned in content'],
  ]);
  expect(archived(world, 'relations/graph.md')).toMatch(
    /\[Tides\]\(\.\.\/alice\/search\/\S+\/conversation\.md\)/,
  );
  await expectNoChange(world, () => offline(world, 'relations'));
});

test("a question's key ignores case, spacing and the punctuation around it", () => {
  const words = fc.array(fc.stringMatching(/^[a-z0-9é茶]{1,6}$/), { minLength: 1 });
  const marks = fc.stringMatching(/^[ ?!.。？「」]{0,4}$/);
  fc.assert(
    fc.property(words, marks, marks, (parts, before, after) => {
      expect(promptKey(before + parts.join(' \n').toUpperCase() + after)).toBe(promptKey(parts.join(' ')));
      expect(promptKey(before + after)).toBe('');
    }),
    { seed: 5 },
  );
});
