import { expect, test } from 'vitest';
import { eventsIn } from '../../src/simulator/endpoints/answer-stream.ts';
import { createWorld } from '../support/world.js';
import { clientOf } from './client.js';

test('a question makes a thread, and only its token allows a follow-up', async () => {
  const { sim } = await createWorld();
  const alice = clientOf(sim);
  sim.asks.push({ answer: 'The Moon pulls.', pieces: 1 });
  const events = eventsIn(await (await alice.ask('Why two tides?')).text());
  const { backend_uuid: id, read_write_token: token } = events.at(-2);

  expect(events.slice(-3, -1)).toMatchObject([
    { status: 'PENDING', final: true },
    { status: 'COMPLETED', final_sse_message: true },
  ]);
  expect((await alice.ask('And?', { last_backend_uuid: id, read_write_token: 'wrong' })).status).toBe(403);
  await (await alice.ask('And the Sun?', { last_backend_uuid: id, read_write_token: token })).text();
  expect(await alice.list()).toMatchObject([{ uuid: id, query_count: 1, answer_preview: 'The Moon pulls.' }]);
  sim.settings.countsTurns = true;
  expect(await alice.list()).toMatchObject([{ query_count: 2 }]);
});

test('after a broken stream the thread is missing, then pending, then finished', async () => {
  const { sim } = await createWorld();
  const alice = clientOf(sim);
  sim.asks.push({ breakAfter: 2, missingReads: 1, pendingReads: 1 });
  await expect((await alice.ask('Why?')).text()).rejects.toThrow(TypeError);
  const [{ uuid }] = sim.library.threads;

  expect((await alice.send(`/rest/thread/${uuid}`)).status).toBe(404);
  expect((await alice.thread(uuid)).entries[0].status).toBe('pending');
  const resumed = await alice.send(`/rest/sse/perplexity_ask/reconnect/${uuid}`, {});
  expect(eventsIn(await resumed.text())[0].status).toBe('COMPLETED');
});

test('a recording is replayed byte for byte, and lends the thread its id', async () => {
  const { sim } = await createWorld();
  const uuid = '11111111-2222-4333-8444-555555555555';
  const replay = `event: message\r\ndata: {"backend_uuid":"${uuid}","status":"PENDING"}\r\n\r\ndata: {"cut": "潮`;
  sim.asks.push({ replay, pieces: 7 });

  expect(await (await clientOf(sim).ask('Why?')).text()).toBe(replay);
  expect(sim.library.get(uuid).title).toBe('Why?');
});
