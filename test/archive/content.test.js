import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasRealSamples, madeSample, realSample } from '../support/samples.js';
import { snapshot } from '../support/tree.js';
import { createWorld } from '../support/world.js';

const MADE = readdirSync(madeSample()).filter((name) => !name.endsWith('.md'));
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

const ways = {
  async sync(path) {
    const world = await createWorld({ scale: 10_000, rewriteLinks: false });
    world.sim.library.load(path);
    return { world, run: await world.export('batch', '--json') };
  },
  async import(path) {
    const world = await createWorld();
    return { world, run: await world.run(['import', path, '--out', world.out, '--json']) };
  },
};

describe.each(Object.entries(ways))('by %s', (_, archive) => {
  test.each(MADE)('the %s sample keeps all that it must', async (name) => {
    const { world, run } = await archive(madeSample(name));
    const expected = readJson(madeSample(name, 'expect.json'));
    const [[uuid, folder]] = world.folders();
    const markdown = Object.values(snapshot(folder, { only: /\.md$/ })).join('\n');

    expect(run.code, run.stderr).toBe(0);
    expect(run.json).toMatchObject({ new: 1, surprises: [] });
    expect(world.readJson(uuid)).toMatchObject({ mode: expected.mode, n_turns: expected.turns });
    expect(expected.mustAppear.filter((text) => !markdown.includes(text))).toEqual([]);
    expect(
      world
        .readJson(uuid, 'sources.json')
        .sources.map(({ url }) => url)
        .sort(),
    ).toEqual(expected.sourceUrls.sort());
    const listed =
      expected.assets.length > 0 ? world.readJson(uuid, 'assets/assets_manifest.json').files : [];
    expect(listed.map(({ filename }) => filename)).toEqual(expect.arrayContaining(expected.assets));
    expect(world.sim.requests('download')).toEqual([]);
  });

  test.skipIf(!hasRealSamples)('captured threads keep every question, answer and source', async () => {
    const { world, run } = await archive(realSample('threads'));
    expect(run.json).toMatchObject({ new: 5, surprises: [], failures: [] });

    const letters = (text) =>
      text.replace(/\[\\\[(\d+)\\\]\]\(\S+?\)(?=\[|[^)]|$)/g, '').replace(/\P{L}/gu, '');
    for (const file of readdirSync(realSample('threads'))) {
      const reply = readJson(realSample('threads', file));
      const entries = Array.isArray(reply) ? reply : reply.entries;
      const conversation = world.read(entries[0].backend_uuid);
      const urls = world.readJson(entries[0].backend_uuid, 'sources.json').sources.map(({ url }) => url);
      for (const entry of entries) {
        const { answer, web_results } = answerOf(entry);
        expect(letters(conversation)).toContain(letters(entry.query_str));
        for (const line of answer.split(/\n|\[\d+\]/)) expect(letters(conversation)).toContain(letters(line));
        expect(urls).toEqual(expect.arrayContaining(web_results.map(({ url }) => url)));
      }
    }
  });
});

/** Read here without the program's parser, so that the two can disagree. */
function answerOf({ text, blocks }) {
  if (blocks) {
    const block = (usage) => blocks.find(({ intended_usage }) => intended_usage === usage);
    return { ...block('ask_text').markdown_block, ...block('web_results').web_result_block };
  }
  const parsed = JSON.parse(text);
  return Array.isArray(parsed) ? JSON.parse(parsed.at(-1).content.answer) : parsed;
}

test('what we do not know is shown and counted, and so is a finished turn without an answer', async () => {
  const world = await createWorld();
  const steps = [{ step_type: 'TELEPORT', content: { destination: 'the far side' } }];
  const entry = {
    backend_uuid: 'aaaaaaaa-0000-4000-8000-000000000000',
    query_str: 'Go?',
    status: 'completed',
    text: JSON.stringify(steps),
  };
  const [thread] = world.sim.library.load(world.write(join(world.dir, 'odd.json'), JSON.stringify([entry])));

  const { code, stdout } = await world.export('batch');

  expect(code).toBe(0);
  expect(stdout).toMatch(/Unknown step TELEPORT.*1 time/);
  expect(stdout).toContain('No answer found in 1 finished turn');
  expect(world.read(thread, 'turns/turn_0001.md')).toContain('the far side');
  expect(world.sim.requests('blocks')).toHaveLength(1);
});
