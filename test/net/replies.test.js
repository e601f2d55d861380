import { expect, test } from 'vitest';
import { Clock } from '../../src/net/clock.ts';
import { BadReplyError, PortalError, SilenceError, TransientError } from '../../src/net/errors.ts';
import { sendQuery } from '../../src/perplexity/ask.ts';
import { settle, virtualService } from './virtual-service.js';

/** A body of `count` pieces, one every 5 s. */
const slowly = (piece, count = Infinity) =>
  async function* (signal) {
    for (let sent = 0; sent < count; sent++) {
      await new Clock().sleep(5000, signal);
      yield Buffer.from(piece);
    }
  };

test.each([408, 520, 522, 524, 527, 530])('HTTP %i is retried after its Retry-After (E2)', async (status) => {
  const net = virtualService();
  net.script({ status, body: '<html>Origin error</html>', headers: { 'retry-after': '250' } });
  expect(await settle(net.command().get())).toEqual({ ok: true });
  expect(net.pauses()).toEqual([250]);
});

test.each([
  { status: 302, body: '', headers: { location: '/portal' } },
  { body: '<!doctype html><title>Hotel</title>' },
  { body: '', headers: { 'content-type': 'text/html' } },
  { pieces: slowly(Buffer.from('<p>Hôtel', 'latin1'), 1) },
  { status: 511, body: '<p>Sign in' },
])('a page or a redirect in place of JSON is a portal, and is not retried: %j', async (reply) => {
  const net = virtualService();
  net.script(reply);
  expect(await settle(net.command().get())).toBeInstanceOf(PortalError);
  expect(net.sent).toHaveLength(1);
});

test('a page that says 404 is no portal', async () => {
  const net = virtualService();
  net.script({ status: 404, body: '<p>Not found' });
  expect((await settle(net.command().get())).constructor).toBe(BadReplyError);
});

test('JSON that is not UTF-8 is refused, and JSON cut within a letter is retried', async () => {
  const net = virtualService();
  net.script(
    { pieces: slowly(Buffer.from('{"title":"Café').subarray(0, -1), 1) },
    { pieces: slowly(Buffer.from('{"title":"Café"}', 'latin1'), 1) },
  );
  expect((await settle(net.command().get())).message).toBe('the reply is not UTF-8 text');
  expect(net.sent).toHaveLength(2);
});

test.each([
  [1, 125],
  [50_000, 605],
])('an endless reply of %i bytes every 5 s times out after %i s', async (size, seconds) => {
  const net = virtualService();
  net.script(...Array(3).fill({ pieces: slowly(' '.repeat(size)) }));
  expect(await settle(net.command().get())).toBeInstanceOf(TransientError);
  expect((performance.now() - net.sent[2].start) / 1000).toBeCloseTo(seconds, 0);
});

test('an answer stream may outlast any reply, unless it brings only keep-alives', async () => {
  const net = virtualService();
  const headers = { 'content-type': 'text/event-stream' };
  net.script({ headers, pieces: slowly('data: {}\n\n', 300) }, { headers, pieces: slowly(': ping\n\n') });
  async function read(groups) {
    let count = 0;
    for await (const group of groups) count += group.length;
    return count;
  }
  const ask = () =>
    settle(sendQuery(net.command().service, { text: 'Why?', sources: [] }, { timeout: 600_000, read }));
  expect(await ask()).toBe(300);
  expect(await ask()).toBeInstanceOf(SilenceError);
  expect(net.sent).toHaveLength(2);
});
