import { expect, test } from 'vitest';
import { ANSWER, kindsSent, questionsSent, sse, startAsk, worldWith } from './helpers.js';

test('a broken stream is taken up again', async () => {
  const world = await worldWith({ breakAfter: 4 });

  const { code, json } = await world.ask('ask', 'Why?');

  expect([code, json.answer]).toEqual([0, ANSWER]);
  expect(kindsSent(world)).toEqual(['probe', 'ask', 'reconnect', 'thread']);
});

test('without reconnection the thread is polled, paced, until it is finished', async () => {
  const script = { breakAfter: 4, missingReads: 1, pendingReads: 2 };
  const world = await worldWith(script, { reconnect: false, scale: 200 });

  const { code, json } = await world.ask('ask', 'Why?');

  expect([code, json.answer, questionsSent(world)]).toEqual([0, ANSWER, 1]);
  expect(world.sim.requests('thread')).toHaveLength(5);
  expect(world.pacingViolations()).toEqual([]);
});

test('a follow-up that the thread does not show yet never gets the answer before it', async () => {
  const world = await worldWith({ breakAfter: 1 }, { reconnect: false });
  const thread = world.sim.library.add({ turns: [{ question: 'First?', answer: 'The old answer.' }] });
  world.sim.faults.add({ kind: 'thread', skip: 1, body: thread.reply('plain') });

  const { json } = await world.ask('ask', 'And?', '--continue', thread.uuid);

  expect(json.answer).toBe(ANSWER);
});

test('an error in the reconnected stream is checked against the thread', async () => {
  const world = await worldWith({ breakAfter: 4 });
  const body = sse([{ error_code: 'STREAM_NOT_FOUND' }]);
  world.sim.faults.add({ kind: 'reconnect', body, headers: { 'content-type': 'text/event-stream' } });

  const { code, json } = await world.ask('ask', 'Why?');

  expect([code, json.answer]).toEqual([0, ANSWER]);
});

test('an archived copy that lacks the follow-up is pointed out', async () => {
  const world = await worldWith();
  const thread = world.sim.library.add();
  world.sim.faults.add({ kind: 'thread', times: 2, body: thread.reply('plain') });

  const { json, stderr } = await world.ask('ask', 'And?', '--continue', thread.uuid);

  expect(json.answer).toBe(ANSWER);
  expect(stderr).toContain('The archived copy is not the finished thread yet');
});

test('`wait` after an interrupted follow-up never gives the answer before it', async () => {
  const world = await worldWith({ silentAfter: 1 });
  const thread = world.sim.library.add({ turns: [{ question: 'First?', answer: 'The old answer.' }] });
  world.sim.faults.add({ kind: 'thread', times: 3, body: thread.reply('plain') });
  const run = startAsk(world, ['ask', 'And?', '--continue', thread.uuid]);
  await run.printed(/Thread: https/);
  run.child.kill('SIGKILL');
  await run.done;

  const { code, json } = await world.ask('wait', thread.uuid);

  expect([code, json.answer]).toEqual([0, ANSWER]);
});

test('an answer that never finishes is not given, and `wait` collects it later', async () => {
  const world = await worldWith({ breakAfter: 6, pendingReads: Infinity });

  const first = await world.ask('ask', 'Why?', '--timeout', '0.1');
  const [thread] = world.sim.library.threads;
  thread.pendingReads = 2;
  const second = await world.ask('wait', first.json.thread_url);

  expect(first).toMatchObject({
    code: 1,
    json: { status: 'unfinished', answer: null, sources: [], path: null },
  });
  expect(first.stderr).toContain(`pplx-ask wait ${thread.uuid}`);
  expect(second).toMatchObject({ code: 0, json: { answer: ANSWER, exported: world.folderOf(thread) } });
  expect(questionsSent(world)).toBe(1);
});

test('a silent stream gives heartbeats, and at the time-out the thread is looked at once (H3)', async () => {
  const world = await worldWith({ silentAfter: 1 });

  const { json, stderr } = await world.ask('ask', 'Why?', '--timeout', '0.5', '--no-export');

  expect(stderr).toContain('still waiting for the answer stream (10 s)');
  expect(json.answer).toBe(ANSWER);
  expect(kindsSent(world)).toEqual(['probe', 'ask', 'thread']);
});

test('Ctrl-C during the answer prints the line once and names `wait`', async () => {
  const world = await worldWith({ silentAfter: 6 });
  const run = startAsk(world, ['ask', 'Why?']);
  await run.printed(/Thread: https/);

  run.child.kill('SIGINT');

  const { code, json, stderr } = await run.done;
  const [{ uuid }] = world.sim.library.threads;
  expect(code).toBe(130);
  expect(json).toMatchObject({ thread_uuid: uuid, answer: null, status: 'unfinished' });
  expect(stderr).toContain(`pplx-ask wait ${uuid}`);
  expect(stderr).not.toContain('same command again');
});

test('Ctrl-C during the export keeps the answer', async () => {
  const world = await worldWith();
  world.sim.faults.add({ kind: 'thread', effect: 'stall' });
  const run = startAsk(world, ['ask', 'Why?']);
  world.sim.onRequest = ({ kind }) => kind === 'thread' && run.child.kill('SIGINT');

  expect(await run.done).toMatchObject({
    code: 130,
    json: { answer: ANSWER, step_errors: { export: 'interrupted' } },
  });
});

test.each([
  { effect: 'lost' },
  { effect: 'reset' },
  { effect: 'html' },
  { status: 502 },
  { status: 503, headers: { 'retry-after': '3600' } },
])('a question that may have arrived is not sent again: %j (E8)', async (fault) => {
  const world = await worldWith();
  world.sim.faults.add({ kind: 'ask', ...fault });

  const { code, json, stderr } = await world.ask('ask', 'Why?');

  expect([code, questionsSent(world)]).toEqual([1, 1]);
  expect(json).toMatchObject({ status: 'unconfirmed', thread_uuid: null, answer: null });
  expect(stderr).toMatch(/not sent again.*pplx-export sync/);
});

test('a question turned away with 429 is sent again (E8)', async () => {
  const world = await worldWith();
  world.sim.faults.add({ kind: 'ask', status: 429 });

  expect((await world.ask('ask', 'Why?')).json.answer).toBe(ANSWER);
  expect(world.sim.library.threads).toHaveLength(1);
});

test.each([
  [401, 4],
  [422, 1],
  [429, 3],
])('a question refused with %i exits %i', async (status, code) => {
  const world = await worldWith();
  world.sim.faults.add({ kind: 'ask', status, times: Infinity });

  expect(await world.ask('ask', 'Why?')).toMatchObject({
    code,
    stdout: '',
    stderr: expect.stringContaining(`did not take the question (HTTP ${status}`),
  });
});

test.each(['FAILED', 'FREE_TIER_RATE_LIMITED'])('%s in the stream is named', async (fail) => {
  const world = await worldWith({ fail });

  const { code, json, stderr } = await world.ask('ask', 'Why?');

  expect([code, json.status, json.answer]).toEqual([1, 'failed', null]);
  expect(stderr).toContain(`Perplexity gave no answer (${fail}`);
  expect(kindsSent(world)).toEqual(['probe', 'ask']);
});

test('research that stops to ask shows its questions and how to reply', async () => {
  const world = await worldWith({ answer: undefined, clarify: ['Which year?'] });

  const { code, json, stderr } = await world.ask('ask', 'Why?', '--mode', 'deep-research');
  const reply = await world.ask('ask', '2026', '--continue', json.thread_uuid, '--mode', 'deep-research');

  expect(code).toBe(1);
  expect(json).toMatchObject({ status: 'needs-reply', answer: null, questions: [{ text: 'Which year?' }] });
  expect(stderr).toMatch(new RegExp(`asks: Which year\\?.*--continue ${json.thread_uuid}`, 's'));
  expect(reply.json.status).toBe('answered');
});

test('a new thread that answers 404 is waited for (E5)', async () => {
  const world = await worldWith({ missingReads: 3 });

  const { code, json } = await world.ask('ask', 'Why?');

  expect([code, json.exported]).toEqual([0, world.folderOf(world.sim.library.threads[0])]);
});

test('if it stays away the answer is still printed, and the next sync archives it', async () => {
  const world = await worldWith({ missingReads: Infinity });

  const { code, json } = await world.ask('ask', 'Why?');
  const [thread] = world.sim.library.threads;
  thread.missingReads = 0;
  await world.export('batch');

  expect(code).toBe(3);
  expect(json).toMatchObject({
    answer: ANSWER,
    exported: null,
    step_errors: { export: 'HTTP 404 NOT_FOUND' },
  });
  expect(world.read(thread)).toContain('two bulges');
});

test('a login that dies before the export costs no answer', async () => {
  const world = await worldWith();
  world.sim.faults.add({ kind: 'thread', status: 401 });

  expect(await world.ask('ask', 'Why?')).toMatchObject({ code: 4, json: { answer: ANSWER, exported: null } });
});

test('an incognito question is never told that a sync will archive it', async () => {
  const world = await worldWith({ missingReads: Infinity });
  const unarchived = await world.ask('Why?', '--incognito');
  const [thread] = world.sim.library.threads;
  thread.missingReads = 0;
  world.sim.faults.add({ kind: 'ask', effect: 'lost', times: 2 });
  const lostFollowUp = await world.ask('And then?', '--continue', 'last');
  const lost = await world.ask('How?', '--incognito');

  for (const { stderr } of [unarchived, lostFollowUp])
    expect(stderr).toContain(`pplx-ask wait ${thread.uuid}`);
  for (const { stderr } of [unarchived, lostFollowUp, lost]) {
    expect(stderr).toMatch(/no sync finds/i);
    expect(stderr).not.toMatch(/next.*sync/);
  }
  expect((await world.ask('wait', thread.uuid)).json.exported).toBe(world.folderOf(thread));
});
