import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';

const HEAVY_MODES = ['deep-research', 'council', 'study', 'computer'];
const IN_THREADS = /^(?!index)/;
const kinds = (world) => world.sim.requests().map(({ kind }) => kind);
const fetched = (world) => world.sim.requests('thread').map(({ thread }) => thread);
const statePath = (world) => join(world.out, 'index', 'batch_state.json');

async function batch(world, ...flags) {
  world.sim.log.length = 0;
  const run = await world.export('batch', '--json', ...flags);
  expect(run.code, run.stderr).toBe(0);
  return run.json;
}

test('1,000 threads cost at most 1,215 requests, no change costs 2, five changes cost 7 (P8, C4)', async () => {
  const world = await createWorld({ scale: 1e5 });
  world.sim.library.addMany(1000, (index) => ({ mode: index % 5 ? 'search' : HEAVY_MODES[(index / 5) % 4] }));

  expect(await batch(world)).toMatchObject({ new: 1000, failures: [] });
  expect(world.sim.requests().length).toBeLessThanOrEqual(1215);
  expect(world.sim.requests('blocks')).toHaveLength(200);

  const before = world.snapshot({ mtimes: true, only: IN_THREADS });
  expect(await batch(world)).toMatchObject({ new: 0, updated: 0, unchanged: 1000 });
  expect(kinds(world)).toEqual(['probe', 'list']);
  expect(world.snapshot({ mtimes: true, only: IN_THREADS })).toEqual(before);

  const changed = [1, 202, 403, 604, 999].map((index) => [...world.sim.library.threads][index]);
  for (const thread of changed) thread.appendTurn({ question: 'And then?', answer: 'A later answer.' });
  expect(await batch(world)).toMatchObject({ updated: 5 });
  expect(world.sim.requests()).toHaveLength(7);
  for (const thread of changed) expect(world.read(thread)).toContain('A later answer.');
}, 300_000);

test('1,400 threads and a thread of 600 turns arrive whole and in order (P2)', async () => {
  const world = await createWorld({ scale: 1e5, listPageCap: 50 });
  const turns = Array.from({ length: 600 }, (_, index) => ({
    question: `Question ${index}?`,
    answer: `Answer ${index}.`,
  }));
  const long = world.sim.library.add({ turns });
  world.sim.library.addMany(1399, () => ({ turns: 1 }));

  await batch(world);

  expect(world.folders().size).toBe(1400);
  const said = world
    .read(long)
    .split('\n---\n')
    .slice(1)
    .join()
    .match(/(Question|Answer) \d+[?.]/g);
  expect(said.slice(-1200)).toEqual(turns.flatMap(({ question, answer }) => [question, answer]));
  expect(world.readJson(long, 'raw_entries.json').entries).toHaveLength(600);
}, 300_000);

test('a run keeps every pause and says how it is getting on (P1, P2, P3, P5, P9, A1)', async () => {
  const world = await createWorld({ scale: 100, threadPageCap: 2 });
  world.sim.library.add({ title: 'Paged', turns: 3 });
  world.sim.library.add({ title: 'With files', mode: 'computer', turns: 1, files: ['a.pdf', 'b.pdf'] });
  world.sim.library.add({ title: 'Plain\n\x1b[2Jtitle', turns: 1 });

  const { code, stdout, stderr } = await world.export('batch');

  expect(code, stderr).toBe(0);
  expect(kinds(world).filter((kind) => kind === 'probe')).toEqual([kinds(world)[0]]);
  expect(world.pacingViolations()).toEqual([]);
  expect(stderr).toMatch(/3 threads to go: about .* expected to finish at \d{4}-/);
  expect(stderr).toMatch(/^\[2\/3\] With files \(.* left\)$/m);
  expect(stderr).not.toContain('\x1b');
  expect(stdout).toContain('Threads of alice: 3 new.');
  expect(statSync(world.out).mode & 0o777).toBe(0o700);
});

test('--skip-auth-check skips the probe only when the user id is known (A1)', async () => {
  const world = await createWorld();
  world.sim.library.add({});
  world.writeCookies(world.sim.logins.signIn('alice', ['legacy']));
  await batch(world, '--skip-auth-check');
  expect(kinds(world)[0]).toBe('probe');

  world.writeConfig();
  await batch(world, '--skip-auth-check');
  expect(kinds(world)).toEqual(['list']);
});

test('--full lists everything and still skips what is unchanged (C4)', async () => {
  const world = await createWorld({ listPageCap: 10 });
  const [oldest] = world.sim.library.addMany(25, () => ({}));
  await batch(world);
  oldest.unlist();

  expect((await batch(world)).listed).toBe(25);
  expect((await batch(world, '--full')).listed).toBe(24);
  expect(kinds(world)).toContain('pinned');
  expect(fetched(world)).toEqual([]);
  expect(world.folders().size).toBe(25);
});

test('--limit counts pending work, so repeated runs advance', async () => {
  const world = await createWorld();
  const threads = world.sim.library.addMany(5, () => ({})).map(({ uuid }) => uuid);
  expect(await batch(world, '--limit', '2')).toMatchObject({ new: 2, remaining: 3 });
  expect(fetched(world)).toEqual([threads[4], threads[3]]);
  await batch(world, '--limit=2', '--oldest-first');
  expect(fetched(world)).toEqual([threads[0], threads[1]]);
});

test('--mode, --space and --since choose threads, and the rest come later', async () => {
  const world = await createWorld();
  const { library } = world.sim;
  const council = library.add({ mode: 'council', time: '2026-01-01T00:00:00Z' });
  const tea = library.add({ space: 'Tea', time: '2026-02-01T00:00:00Z' });
  const rest = library.add({ time: '2026-03-01T00:00:00Z' });
  const recent = library.add({ time: '2026-06-01T00:00:00Z' });
  for (const [flags, thread] of [
    [['--mode', 'council'], council],
    [['--space', 'tea'], tea],
    [['--since', '2026-05-01'], recent],
    [[], rest],
  ]) {
    await batch(world, ...flags);
    expect(fetched(world)).toEqual([thread.uuid]);
  }
});

test('a folder keeps its name through a rename and a new turn', async () => {
  const world = await createWorld();
  const thread = world.sim.library.add({ title: 'First title', time: '2026-01-05T00:00:00Z' });
  await batch(world);
  thread.rename('FIRST TITLE, revised');
  thread.appendTurn();
  await batch(world);
  expect([...world.folders().values()]).toEqual([
    expect.stringContaining(`alice/search/2026-01-05_First-title_${thread.uuid.slice(0, 8)}`),
  ]);
  expect(world.read(thread)).toContain('# FIRST TITLE, revised');
});

test('threads whose names would differ only in case get folders of their own', async () => {
  const world = await createWorld();
  for (const [index, title] of ['Tea', 'tea', 'Tea'].entries()) {
    world.sim.library.add({
      title,
      uuid: `aaaaaaaa-0000-4000-8000-00000000000${index}`,
      time: '2026-01-05T00:00:00Z',
    });
  }
  await batch(world);
  expect(new Set([...world.folders().values()].map((folder) => folder.toLowerCase())).size).toBe(3);
});

test('a thread that is still answering is saved, stays pending and is finished later', async () => {
  const world = await createWorld();
  const thread = world.sim.library.add({ turns: [{ question: 'Long one?', answer: 'The whole answer.' }] });
  thread.leaveAnswering();
  expect(await batch(world)).toMatchObject({ answering: 1 });
  expect(world.readJson(thread).pending).toBe('answering');

  thread.finishAnswering();
  await batch(world);
  expect(world.read(thread)).toContain('The whole answer.');
  expect(world.read(thread)).not.toMatch(/replaced/i);
  await batch(world);
  expect(fetched(world)).toEqual([]);
});

test.each([
  ['lost', (path) => rmSync(path)],
  ['damaged', (path) => writeFileSync(path, '{"half')],
  ['emptied', (path) => writeFileSync(path, '{}')],
])('state that is %s is rebuilt from the folders, and nothing is fetched again', async (_, harm) => {
  const world = await createWorld();
  world.sim.library.addMany(3, () => ({}));
  await batch(world);
  const state = JSON.parse(readFileSync(statePath(world), 'utf8'));
  harm(statePath(world));
  await batch(world);
  expect(fetched(world)).toEqual([]);
  expect(JSON.parse(readFileSync(statePath(world), 'utf8'))).toEqual(state);
});

test('a lost folder is fetched again by the next run, and a lost raw file by --full', async () => {
  const world = await createWorld();
  const [first, second] = world.sim.library.addMany(3, () => ({}));
  await batch(world);
  rmSync(world.folderOf(first), { recursive: true });
  await batch(world);
  expect(fetched(world)).toEqual([first.uuid]);

  rmSync(join(world.folderOf(second), 'raw_entries.json'));
  await batch(world, '--full');
  expect(existsSync(join(world.folderOf(second), 'raw_entries.json'))).toBe(true);
});

test('export takes any thread URL, judges by the reply, and spares the next batch a request', async () => {
  const world = await createWorld({ scale: 200 });
  const thread = world.sim.library.add({ title: 'Two tides', wordySlug: true, space: 'Sea' });
  const first = await world.export('export', `https://www.perplexity.ai/search/${thread.slug}`, '--json');
  expect(first.json).toMatchObject({
    uuid: thread.uuid,
    change: 'new',
    path: join(world.folderOf(thread), 'conversation.md'),
  });
  const before = world.snapshot({ mtimes: true });
  expect((await world.export('export', thread.uuid, '--json')).json.change).toBe('unchanged');
  expect(world.snapshot({ mtimes: true })).toEqual(before);
  expect(world.pacingViolations()).toEqual([]);

  await batch(world);
  expect(fetched(world)).toEqual([]);
  thread.appendTurn({ question: 'More?', answer: 'Newer than the library.' });
  await world.export('export', thread.uuid);
  expect(world.read(thread)).toContain('Newer than the library.');
  expect(world.readJson(thread).space.title).toBe('Sea');
});

test('index lists without fetching, and status shows the plan without a request', async () => {
  const world = await createWorld();
  world.sim.library.add({ expired: true });
  const kept = world.sim.library.add({});
  expect((await world.export('status')).code).toBe(1);
  await batch(world);
  kept.appendTurn();
  world.sim.library.add({ title: 'Brand new' });
  expect((await world.export('index', '--json')).json).toMatchObject({ count: 3, changed: 2 });

  world.sim.log.length = 0;
  const { json } = await world.run(['status', '--json', '--out', world.out]);
  expect(json.accounts).toMatchObject([
    { username: 'alice', index_count: 3, changes: { new: 1, updated: 1, n_stopped: 1 } },
  ]);
  expect(json.totals).toEqual({ ok: 1, expired: 1, deleted: 0, error: 0 });
  expect((await world.run(['-v', 'status', '--out', world.out])).stdout).toContain('Brand new');
  expect(world.sim.log).toEqual([]);
});

test('no token, cookie or signature reaches the trace, and no token the archive (H4)', async () => {
  const world = await createWorld();
  world.sim.library.add({ mode: 'computer', files: ['plan.pdf'] });
  const { stdout, stderr } = await world.export('batch', '-v', '--log-file');
  const files = world.snapshot();
  const [, log] = Object.entries(files).find(([path]) => /^index\/logs\/batch-\d{8}-\d{6}\.log$/.test(path));
  expect(log).toMatch(/\[DEBUG\] GET \/rest\/thread\/\S+: HTTP 200/);
  expect(stderr).toContain('POST /rest/thread/list_ask_threads: HTTP 200');
  expect(stdout + stderr + log).not.toMatch(/simsecret|simsignature/);
  expect(JSON.stringify(files)).not.toContain('simsecret');
});

test('Markdown is the same in every time zone and locale', async () => {
  const snapshots = [];
  for (const env of [
    { TZ: 'Pacific/Kiritimati', LANG: 'tr_TR.UTF-8' },
    { TZ: 'America/Adak', LANG: 'C' },
  ]) {
    const world = await createWorld({ env });
    world.sim.library.addMany(4, (index) => ({ mode: HEAVY_MODES[index] }));
    await batch(world);
    snapshots.push(world.snapshot({ only: /\.md$/ }));
  }
  expect(snapshots[0]).toEqual(snapshots[1]);
});
