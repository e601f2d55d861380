import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { isPrivate } from '../../src/net/addresses.ts';
import { Clock } from '../../src/net/clock.ts';
import { Downloader } from '../../src/net/downloader.ts';
import { DEFAULT_DELAY, dueAgainAt } from '../../src/net/rules.ts';

async function serve(handle) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const host = { port: server.address().port, connections: 0 };
  server.on('connection', () => host.connections++);
  onTestFinished(() => server.close().closeAllConnections());
  return host;
}

/** Each call of the result stands for one run: all of them share a state folder. */
function runs({ simulated = true, clock = new Clock(1000) } = {}) {
  const stateFolder = mkdtempSync(join(tmpdir(), 'pplx-downloads-'));
  onTestFinished(() => rmSync(stateFolder, { recursive: true }));
  return () => {
    const events = [];
    const interruption = new AbortController();
    const surroundings = { clock, report: (event) => events.push(event), signal: interruption.signal };
    const options = { ...surroundings, userAgent: 'test', simulated, stateFolder, delay: DEFAULT_DELAY };
    const { download } = new Downloader(options);
    const get = ({ port }, sink = text) => download(`http://127.0.0.1:${port}/`, sink);
    return { download, get, events, interruption };
  };
}

function download(link, options) {
  return runs(options)().download(link, text);
}

/** Answers with each status and headers in turn, then with the file. */
async function limitedHost(...refusals) {
  const times = [];
  const host = await serve((_, reply) => {
    times.push(performance.now());
    reply.writeHead(...(refusals.shift() ?? [200, { 'content-type': 'text/plain' }])).end('content');
  });
  return { ...host, times };
}

test.each([
  'http://127.0.0.1',
  'https://127.0.0.1',
  'https://localhost',
  'https://0x7f.1',
  'https://[::ffff:127.0.0.1]',
])('a real run never connects to %s', async (origin) => {
  const host = await serve((_, reply) => reply.end('secret'));
  await expect(download(`${origin}:${host.port}/`, { simulated: false })).rejects.toMatchObject({
    kind: 'refused',
  });
  expect(host.connections).toBe(0);
});

test('private addresses are told from public ones', () => {
  const closed = [
    '10.1.2.3',
    '172.31.0.1',
    '192.168.0.1',
    '169.254.1.1',
    '0.0.0.0',
    '[::1]',
    'fd00::1',
    'fe80::1',
    'nas.local',
  ];
  expect(closed.filter((host) => !isPrivate(host))).toEqual([]);
  expect(['203.0.113.7', '172.32.0.1', '2001:db8::1', 'files.example.com'].filter(isPrivate)).toEqual([]);
});

test('a redirect is followed, and is held to the same rules as the link', async () => {
  const { port } = await serve(({ url }, reply) => {
    const location = { '/moved': '/file', '/away': 'file:///nothing', '/loop': '/loop' }[url];
    reply.writeHead(location ? 302 : 200, location && { location }).end('content');
  });
  const get = (path) => download(`http://127.0.0.1:${port}${path}`, { simulated: true });
  expect(await get('/moved')).toBe('content');
  await expect(get('/away')).rejects.toMatchObject({ kind: 'refused' });
  await expect(get('/loop')).rejects.toMatchObject({ kind: 'failed', message: 'too many redirects' });
});

test('a file over the size limit is refused before it is read', async () => {
  const { port } = await serve((_, reply) => reply.writeHead(200, { 'content-length': 5e9 }).write('x'));
  await expect(download(`http://127.0.0.1:${port}/`, { simulated: true })).rejects.toThrow('over 4 GB');
});

test('what keeps failing is tried in the next two runs, then after 1, 2, 4… up to 30 days (E5)', () => {
  const days = [1, 2, 3, 4, 5, 6, 7, 8, 99].map((failures) => dueAgainAt(failures, 0, 0) / 86_400_000);
  expect(days).toEqual([0, 0, 1, 2, 4, 8, 16, 30, 30]);
  expect(dueAgainAt(9, 5000, 1000), 'a failure dated in the future').toBe(1000);
});

test('the sink is told the type that the host states', async () => {
  expect(await runs()().get(await limitedHost(), async (_, about) => about)).toEqual({
    contentType: 'text/plain',
  });
});

test('a file host that limits the rate is waited for, with a countdown (P5, B1, B4, H1)', async () => {
  const host = await limitedHost([429], [503, { 'retry-after': '290' }]);
  const run = runs({ clock: new Clock(300) })();
  expect(await run.get(host)).toBe('content');
  expect(host.times[1] - host.times[0]).toBeGreaterThanOrEqual(48_000 / 300);
  expect(host.times[2] - host.times[1]).toBeGreaterThanOrEqual(290_000 / 300);
  expect(run.events.filter(({ type }) => type === 'backoff')).toHaveLength(2);
  expect(run.events.some(({ type }) => type === 'countdown')).toBe(true);
});

test('a 503 without Retry-After is a failure of that file', async () => {
  await expect(runs()().get(await limitedHost([503]))).rejects.toMatchObject({ kind: 'failed' });
});

test('six refusals at once count as one, and all six wait', async () => {
  const host = await limitedHost(...Array(6).fill([429, { 'retry-after': '200' }]));
  const run = runs()();
  expect(await Promise.all(Array.from({ length: 6 }, () => run.get(host)))).toEqual(Array(6).fill('content'));
  expect(host.times[6] - host.times[5]).toBeGreaterThanOrEqual(199);
});

test('a host that keeps refusing is left alone, in later runs too, and other hosts are not', async () => {
  const host = await limitedHost(...Array(99).fill([429]));
  const newRun = runs();
  const run = newRun();
  const errors = await Promise.all(Array.from({ length: 6 }, () => run.get(host).catch((error) => error)));
  expect(errors.map(({ kind }) => kind)).toEqual(Array(6).fill('resting'));
  await expect(newRun().get(host)).rejects.toMatchObject({ kind: 'resting', until: errors[0].until });
  expect(host.times).toHaveLength(6 + 2);
  expect(await run.get(await limitedHost())).toBe('content');
});

test('a long Retry-After holds for the whole run, and for later ones up to 24 hours (B4)', async () => {
  const host = await limitedHost([429, { 'retry-after': '999999' }]);
  const clock = Object.assign(new Clock(), { now: () => 1e12 });
  const newRun = runs({ clock });
  const run = newRun();
  await expect(run.get(host)).rejects.toMatchObject({ kind: 'resting', until: 1e12 + 86_400_000 });
  await expect(newRun().get(host)).rejects.toMatchObject({ kind: 'resting' });
  clock.now = () => 1e12 + 86_400_000;
  await expect(run.get(host)).rejects.toMatchObject({ kind: 'resting' });
  expect(host.times).toHaveLength(1);
  expect(await newRun().get(host)).toBe('content');
});

test('a restart does not shorten the wait for a file host', async () => {
  const host = await limitedHost([429, { 'retry-after': '300' }]);
  const newRun = runs({ clock: new Clock(300) });
  const first = newRun();
  const stopped = first.get(host).catch(() => {});
  await expect.poll(() => first.events.some(({ type }) => type === 'backoff')).toBe(true);
  first.interruption.abort();
  await stopped;
  expect(await newRun().get(host)).toBe('content');
  expect(host.times[1] - host.times[0]).toBeGreaterThanOrEqual(998);
});

test('a file that drips fails, and one that keeps a slow pace does not', async () => {
  const pouring = (size, pieces) =>
    serve((_, reply) => {
      let sent = 0;
      const timer = setInterval(() => (sent++ < pieces ? reply.write('x'.repeat(size)) : reply.end()), 100);
      reply.on('close', () => clearInterval(timer));
    });
  const run = runs()();
  const slow = run.get(await pouring(30_000, 50));
  await expect(run.get(await pouring(1, Infinity))).rejects.toMatchObject({
    kind: 'failed',
    message: expect.stringContaining('still arriving'),
  });
  expect(await slow).toHaveLength(1_500_000);
});
