import { expect, test } from 'vitest';
import { demoThreads } from '../../src/simulator/demo-threads.ts';
import { hasRealSamples, madeSample, realSample } from '../support/samples.js';
import { createWorld } from '../support/world.js';
import { clientOf } from './client.js';

const questionsOf = (reply) => reply.entries.map((entry) => entry.query_str);

test('the account header is wanted, and must match the cookie', async () => {
  const { sim } = await createWorld({ accounts: ['alice', 'bob'] });
  const path = `/rest/thread/${sim.library.add().uuid}`;
  const alice = clientOf(sim);

  expect(await alice.list()).toHaveLength(1);
  expect(await alice.list({}, { 'x-pplx-account': '' })).toEqual([]);
  expect((await alice.send(path, undefined, { 'x-pplx-account': '' })).status).toBe(403);
  expect((await alice.send(path, undefined, { 'x-pplx-account': sim.logins.get('bob').id })).status).toBe(
    401,
  );
  expect((await clientOf(sim, 'bob').json(path)).detail.error_code).toBe('VIEW_THREAD_NOT_ALLOWED');
});

test.each([
  ['per-account', 'per-account', undefined],
  ['per-account', 'legacy', 'alice'],
  ['always', 'legacy', undefined],
  ['never', 'per-account', 'alice'],
])(
  'with probeNeedsAccount %s, a probe of a %s cookie without the header finds %s',
  async (probeNeedsAccount, kind, name) => {
    const { sim } = await createWorld({ accounts: ['alice', 'bob'], probeNeedsAccount });
    const alice = clientOf(sim, 'alice', sim.logins.signIn('alice', [kind]));
    const probeAs = (id) => alice.send('/api/auth/session', undefined, { 'x-pplx-account': id });

    expect((await (await probeAs('')).json()).user?.username).toBe(name);
    expect((await probeAs(sim.logins.get('bob').id)).status).toBe(401);
  },
);

test.each(['legacy', 'pieces', 'per-account'])(
  'a %s cookie works until it is dead, then gets empty replies',
  async (kind) => {
    const { sim } = await createWorld();
    sim.library.add();
    const alice = clientOf(sim, 'alice', sim.logins.signIn('alice', [kind]));
    expect((await alice.probe()).user.email).toBe('alice@example.com');

    sim.logins.expire('alice');
    expect([await alice.probe(), await alice.list()]).toEqual([{}, []]);
  },
);

test('a rolled cookie replaces the old one', async () => {
  const { sim } = await createWorld({ oldCookiesDie: true });
  const alice = clientOf(sim);
  const rolled = (await alice.send('/api/auth/session')).headers.getSetCookie();
  const cookie = rolled.map((header) => header.split(';')[0]).join('; ');

  expect(await alice.probe()).toEqual({});
  expect((await alice.json('/api/auth/session', undefined, { cookie })).user.username).toBe('alice');
});

test('the list is capped, follows edits and lies about its end', async () => {
  const { sim } = await createWorld({ listPageCap: 3 });
  const [oldest, deleted] = sim.library.addMany(5);
  oldest.rename('Renamed');
  deleted.delete();
  const alice = clientOf(sim);

  expect((await alice.list({ limit: 100 })).map((row) => row.title)).toEqual([
    'Renamed',
    'Thread 5',
    'Thread 4',
  ]);
  expect(await alice.list({ offset: 3 })).toMatchObject([
    { title: 'Thread 3', has_next_page: true, total_threads: 99 },
  ]);
  expect((await alice.thread(deleted.uuid)).detail.error_code).toBe('ENTRY_DELETED');
});

test('the list of recent threads has no pages, and leaves out the threads in spaces', async () => {
  const { sim } = await createWorld({ listPageCap: 1 });
  const [older, , newer] = sim.library.addMany(3, (index) => (index === 1 ? { space: 'Tea' } : {}));
  const rows = await clientOf(sim).json('/rest/thread/list_recent?limit=1000&offset=1');

  expect(rows).toMatchObject([newer, older].map(({ uuid, title }) => ({ uuid, title, variant: 'thread' })));
  expect(sim.log).toMatchObject([{ kind: 'recent' }]);
});

test('a thread pages by cursor only, repeating an entry, dropping its metadata and ending on an empty page', async () => {
  const { sim } = await createWorld({ threadPageCap: 3 });
  const { slug } = sim.library.add({
    title: 'Tides',
    wordySlug: true,
    turns: [...'abcde'].map((question) => ({ question })),
  });
  const alice = clientOf(sim);
  const first = await alice.thread(slug, { offset: 3 });
  const second = await alice.thread(slug, { cursor: first.next_cursor });

  expect([questionsOf(first), first.thread_metadata.title]).toEqual([['a', 'b', 'c'], 'Tides']);
  expect([questionsOf(second), second.thread_metadata.title, second.has_next_page]).toEqual([
    ['c', 'd', 'e'],
    '',
    true,
  ]);
  expect(await alice.thread(slug, { cursor: second.next_cursor })).toMatchObject({
    entries: [],
    has_next_page: false,
  });
  expect(questionsOf(await alice.thread(slug, { from_first: false }))).toEqual(['c', 'd', 'e']);
  expect(sim.requests('thread').map(({ page }) => page)).toEqual([1, 2, 3, 1]);
});

test('a thread gives its first and latest turns apart when asked', async () => {
  const { sim } = await createWorld();
  const { uuid } = sim.library.add({ turns: [...'abc'].map((question) => ({ question })) });

  expect(
    await clientOf(sim).thread(uuid, { limit: 1, from_first: false, with_first_entry: true }),
  ).toMatchObject({
    entries: [{ query_str: 'c' }],
    first_entry: { query_str: 'a' },
    latest_entry: null,
  });
});

test('links expire and can be renewed, but a file that is gone stays gone', async () => {
  const { sim } = await createWorld();
  const thread = sim.library.add({ files: [{ name: 'my plan (1).md', content: '# Plan' }] });
  const alice = clientOf(sim);
  const { blocks } = (await alice.thread(thread.uuid, { with_schematized_response: true })).entries[0];
  const [asset] = blocks.at(-1).unified_assets_block.assets;
  expect(await (await fetch(asset.download_info[0].url)).text()).toBe('# Plan');

  sim.files.expireLinks();
  await fetch(asset.download_info[0].url);
  const [{ url }] = (await alice.json(`/rest/assets/${asset.uuid}/data`)).asset_data.download_info;
  await fetch(url);
  sim.files.remove('my plan (1).md');
  await fetch(url);
  expect(sim.requests('download')).toMatchObject(
    [200, 403, 200, 404].map((status) => ({ status, thread: thread.uuid })),
  );
});

test('recorded threads are served with their links pointed at the file server', async () => {
  const { sim } = await createWorld();
  const threads = sim.library.load(madeSample());
  const computer = threads.find(({ title }) => title === 'Planting guide for the allotment');
  const reply = await clientOf(sim).thread(computer.uuid, { with_schematized_response: true });

  expect([threads.length, computer.mode, reply.background_entries.length]).toEqual([8, 'computer', 3]);
  expect(JSON.stringify(reply)).toContain(`${sim.files.origin}/`);
  expect(JSON.stringify(reply)).not.toContain('files.example.com');
});

test.skipIf(!hasRealSamples)('captured threads load in either form', async () => {
  const { sim } = await createWorld();
  expect(sim.library.load(realSample('threads')).map(({ turns }) => turns.length)).toEqual([2, 15, 1, 2, 2]);
});

test('faults play in their turn and are logged', async () => {
  const { sim } = await createWorld();
  const alice = clientOf(sim);
  sim.faults.add({ kind: 'probe', skip: 1, status: 429, headers: { 'Retry-After': '7' } });
  await alice.probe();
  await alice.probe();
  for (const effect of ['reset', 'cut-off']) {
    sim.faults.add({ effect });
    await expect(alice.probe()).rejects.toThrow(TypeError);
  }
  await alice.probe();

  expect(sim.log).toMatchObject([
    { status: 200 },
    { status: 429, retryAfter: '7' },
    { fault: 'reset', outcome: 'broken' },
    { fault: 'cut-off', outcome: 'broken' },
    { status: 200, outcome: 'answered' },
  ]);
});

test('a challenge of direct requests lets a browser through, and signs it in', async () => {
  const { sim } = await createWorld({ challenge: 'direct', signInAs: 'alice' });
  const direct = await fetch(sim.origin);
  const browser = await fetch(sim.origin, { headers: { 'sec-fetch-site': 'none' } });

  expect([direct.status, browser.status, browser.headers.getSetCookie().length]).toEqual([403, 200, 1]);
  expect(await direct.text()).toContain('Just a moment...');
});

test('the demo has every mode, two spaces with instructions and one expired thread', async () => {
  const { library } = (await createWorld()).sim;
  const threads = demoThreads().map((spec) => library.add(spec));

  expect(new Set(threads.map(({ mode }) => mode)).size).toBe(6);
  expect(library.spaces.filter(({ instructions }) => instructions)).toHaveLength(2);
  expect(threads.filter(({ gone }) => gone)).toMatchObject([{ gone: 'ENTRY_EXPIRED' }]);
});

test('rows are stamped up to 27 seconds before or after their replies, and stay in order', async () => {
  const { sim } = await createWorld();
  const threads = sim.library.addMany(20).reverse();
  const times = (await clientOf(sim).list()).map((row) => Date.parse(`${row.last_query_datetime}Z`));
  const offsets = threads.map(({ time }, index) => times[index] - time);

  expect(times).toEqual(times.toSorted((left, right) => right - left));
  expect(new Set(offsets.map(Math.sign))).toEqual(new Set([-1, 1]));
  expect(Math.max(...offsets.map(Math.abs))).toBeLessThanOrEqual(27_000);
});
