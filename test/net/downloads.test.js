import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { isPrivate } from '../../src/net/addresses.ts';
import { Clock } from '../../src/net/clock.ts';
import { Downloader } from '../../src/net/downloader.ts';
import { dueAgainAt } from '../../src/net/rules.ts';

async function serve(handle) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const host = { port: server.address().port, connections: 0 };
  server.on('connection', () => host.connections++);
  onTestFinished(() => server.close().closeAllConnections());
  return host;
}

function download(link, { simulated }) {
  const surroundings = { clock: new Clock(), report() {}, signal: new AbortController().signal };
  return new Downloader({ ...surroundings, userAgent: 'test', simulated }).download(link, text);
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
