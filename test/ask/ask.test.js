import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  ANSWER,
  AS_TERMINAL,
  kindsSent,
  NO_HEARTBEATS,
  paramsSent,
  questionsSent,
  startAsk,
  worldWith,
} from './helpers.js';

const SOURCES = [
  { name: 'Tides', url: 'https://example.com/tides' },
  { name: 'Bulges', url: 'https://example.com/bulges' },
];

test.each([false, true])(
  'a question gives one JSON line and an archived thread (patches: %s)',
  async (patches) => {
    const world = await worldWith({ sources: SOURCES, patches, pieces: 3 }, { scale: 100 });

    const { code, stdout, stderr, json } = await world.ask('ask', 'Why two tides?');

    const [thread] = world.sim.library.threads;
    const url = `https://www.perplexity.ai/search/${thread.uuid}`;
    expect(code, stderr).toBe(0);
    expect(stdout).toMatch(/^.+\n$/);
    expect(json).toEqual({
      thread_uuid: thread.uuid,
      thread_url: url,
      context_uuid: thread.contextUuid,
      moved_to_bot: false,
      mark_read: false,
      telemetry: false,
      step_errors: {},
      exported: world.folderOf(thread),
      answer: ANSWER,
      sources: SOURCES.map((source, index) => ({ n: index + 1, ...source })),
      report: null,
      path: join(world.folderOf(thread), 'conversation.md'),
      status: 'answered',
      questions: [],
      error: null,
    });
    expect(stderr).toContain(url);
    expect(world.read(thread)).toContain('two bulges');
    expect(stdout + stderr + JSON.stringify(world.snapshot())).not.toContain('simsecret');
    expect(kindsSent(world)).toEqual(['probe', 'ask', 'thread']);
    expect(world.pacingViolations()).toEqual([]);
  },
);

test("the question comes from standard input, in the user's language and time zone", async () => {
  const world = await worldWith();
  const env = { LC_ALL: 'de_DE.UTF-8', TZ: 'Asia/Tokyo' };

  await startAsk(world, ['ask'], { input: 'Warum "zwei"\n潮?\n', env }).done;

  expect(world.sim.requests('ask')[0].body.query_str).toBe('Warum "zwei"\n潮?');
  expect(paramsSent(world)).toMatchObject({ language: 'de-DE', timezone: 'Asia/Tokyo' });
});

test.each([
  [['--models', 'fast,slow'], 'fast', undefined],
  [['--mode', 'study', '--models', 'fast'], 'pplx_study', undefined],
  [['--mode', 'council', '--models', 'a, b'], 'pplx_agentic_research', ['a', 'b']],
  [
    ['--mode', 'council'],
    'pplx_agentic_research',
    ['gpt56_sol_thinking', 'claude50opusthinking', 'gemini31pro_high'],
  ],
])('%j picks the model %s', async (flags, model, council) => {
  const world = await worldWith();

  const { json } = await world.ask('ask', 'Why?', ...flags);

  expect(json.answer).toBe(ANSWER);
  expect(paramsSent(world).model_preference).toBe(model);
  expect(paramsSent(world).compare_model_preferences).toEqual(council);
});

test.each([[[]], [['--no-export']]])('deep research gives its report (%j)', async (flags) => {
  const world = await worldWith({ report: { title: 'Tides', body: '# Tides\n\nAll about them.[1]' } });

  const { code, json, stderr } = await world.ask('ask', 'Why?', '--mode', 'deep-research', ...flags);

  expect(code, stderr).toBe(0);
  expect(json.report).toBe('# Tides\n\nAll about them.[1]');
  expect(existsSync(world.out)).toBe(flags.length === 0);
  expect(world.sim.requests('download')).toHaveLength(1);
});

test.each([
  [[' ']],
  [['Why?', '--mode', 'council', '--models', 'one']],
  [['Why?', '--timeout', '0']],
  [['Why?', '--continue', 'nonsense']],
  [['Why?', '--space', 'tea', '--continue', '11111111-2222-4333-8444-555555555555']],
])('%j is bad usage and sends nothing', async (args) => {
  const world = await worldWith();

  expect(await world.ask('ask', ...args)).toMatchObject({ code: 2, stdout: '' });
  expect(kindsSent(world)).toEqual([]);
});

test('a question starts in the named space, and an unknown space costs no question', async () => {
  const world = await worldWith();
  const space = world.sim.library.addSpace({ title: 'Sea' });

  const unknown = await world.ask('ask', 'Why?', '--space', 'lake');
  await world.ask('ask', 'Why?', '--space', space.slug);

  expect(unknown).toMatchObject({ code: 1, stderr: expect.stringContaining('no space "lake"') });
  expect(world.sim.library.threads.map((thread) => thread.space)).toEqual([space]);
});

test('the thread moves to the bot space and is marked read, and either may fail', async () => {
  const world = await worldWith();
  const { uuid, slug } = world.sim.library.addSpace({ title: 'Bot' });
  world.writeConfig({ bot_space: { uuid, slug } });

  const good = await world.ask('ask', 'Why?', '--mark-read');
  world.sim.faults.add({ kind: 'move', effect: 'failed' });
  const bad = await world.ask('ask', 'How?', '--mark-read');

  expect(good.json).toMatchObject({ moved_to_bot: true, mark_read: true, step_errors: {} });
  expect(world.readJson(good.json.thread_uuid).space.slug).toBe(slug);
  expect(bad.code).toBe(0);
  expect(bad.json).toMatchObject({ moved_to_bot: false, mark_read: true, path: expect.any(String) });
  expect(Object.keys(bad.json.step_errors)).toEqual(['move_to_bot']);
});

test('a follow-up adds a turn to its thread, which stays where it is', async () => {
  const world = await worldWith();
  const thread = world.sim.library.add({ turns: 2 });
  world.writeConfig({ bot_space: { uuid: world.sim.library.addSpace({ title: 'Bot' }).uuid } });

  const { code, json, stderr } = await world.ask('ask', 'And the Sun?', '--continue', thread.uuid);

  expect(code, stderr).toBe(0);
  expect(json).toMatchObject({ thread_uuid: thread.uuid, answer: ANSWER, moved_to_bot: false });
  expect(paramsSent(world).last_backend_uuid).toBe(thread.turns[1].id);
  expect(readFileSync(json.path, 'utf8')).toContain('And the Sun?');
});

test('a thread that is still being answered is not followed up', async () => {
  const world = await worldWith();
  const thread = world.sim.library.add();
  thread.leaveAnswering();

  const { code, stderr } = await world.ask('ask', 'And?', '--continue', thread.uuid);

  expect([code, questionsSent(world)]).toEqual([1, 0]);
  expect(stderr).toContain(`pplx-ask wait ${thread.uuid}`);
});

test('a terminal gets the steps, the answer, its sources and its path, and cannot be steered', async () => {
  const sources = [{ name: 'Ti\x1b[2Jdes', url: 'https://example.com/tides' }];
  const answer = 'The \x1b]0;title\x07Moon\x9b pulls.[1]\n\nTwice a day.';
  const world = await worldWith({ answer, sources, queries: ['two\x1b tides'], eventGap: 5 }, NO_HEARTBEATS);

  const { stdout, stderr } = await startAsk(world, ['ask', 'Why?'], AS_TERMINAL).done;

  const path = join(world.folderOf(world.sim.library.threads[0]), 'conversation.md');
  expect(stderr).toContain('· Searching: two tides');
  expect(stdout).toBe(
    `\nThe ]0;titleMoon pulls.[1]\n\nTwice a day.\n\nSources:\n  [1] Ti [2Jdes https://example.com/tides\n\nSaved: ${path}\n`,
  );
});

test('a terminal shows the text before the stream ends, and is told when it stays incomplete', async () => {
  const world = await worldWith({ silentAfter: 5 });
  const run = startAsk(world, ['ask', 'Why?'], AS_TERMINAL);

  await run.printed(/The Moon/);
  run.child.kill('SIGINT');

  const { stdout, stderr } = await run.done;
  expect(stdout).not.toContain('bulges');
  expect(stderr).toContain('not a whole answer');
});

test('a question gets through while a batch runs on the same archive (P7, P10)', async () => {
  const world = await worldWith({}, { scale: 100 });
  world.sim.library.addMany(100);
  const batch = world.start(world.signedIn(['batch']));
  await batch.printed(/\[2\/100\]/);

  const { code, json, stderr } = await world.ask('ask', 'Why?');
  batch.child.kill('SIGINT');

  expect((await batch.done).code).toBe(130);
  expect(code, stderr).toBe(0);
  expect(readFileSync(json.path, 'utf8')).toContain('two bulges');
  expect(world.pacingViolations()).toEqual([]);
});
