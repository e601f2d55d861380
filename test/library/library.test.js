// The library, as a program that imports the built package sees it.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { madeSample, repositoryRoot } from '../support/samples.js';
import { offline, online, requested } from '../upkeep/support.js';
import { inProgram, startModule, worldWithPackage } from './support.js';

test('two syncs, a cancelled one and a search share a process, and then another can sync at once', async () => {
  const world = await worldWithPackage();
  const { library } = world.sim;
  library.addMany(2);
  const result = await inProgram(
    world,
    `const first = await archive.sync();
     await test('addMore');
     const cancel = new AbortController();
     const onEvent = (event) => event.type === 'item' && event.position === 2 && cancel.abort('enough');
     const reason = await archive.sync({ signal: cancel.signal, onEvent }).catch((error) => error);
     const open = (await archive.gaps()).map(({ kind }) => kind);
     const second = await archive.sync();
     const { hits } = await archive.search('quokka');
     await test('syncElsewhere');
     return { news: [first.new, second.new], reason, open, gaps: second.gaps, hits: hits.length };`,
    {
      addMore: () => library.addMany(3, () => ({ turns: [{ answer: 'A quokka.' }] })),
      async syncElsewhere() {
        expect(world.pacingViolations()).toEqual([]);
        library.add({});
        expect((await online(world, 'sync --json')).json).toMatchObject({ new: 1, unchanged: 5 });
      },
    },
  );
  const open = ['sync', 'not-fetched', 'not-fetched'];
  expect(result).toEqual({ news: [2, 2], reason: 'enough', open, gaps: [], hits: 3 });
  await offline(world, 'verify');
});

test('results are those of the commands with --json', async () => {
  const world = await worldWithPackage();
  const [thread] = world.sim.library.addMany(3, () => ({ space: 'Tea', turns: [{ answer: 'Sencha.' }] }));
  await online(world, 'sync --limit 2');
  const json = async (args) => (await world.export(...args.split(' '), '--json')).json;
  const expected = {
    search: await json('search sencha --limit 1 --space Tea --since 2000-01-01'),
    list: await json('list --mode search --until 2100-01-01'),
    thread: await json(`show ${thread.uuid.slice(0, 8)}`),
    gaps: (await json('status --check')).gaps,
    sync: await json('sync --mode study'),
  };
  expect(expected.gaps).toHaveLength(1);
  const result = await inProgram(
    world,
    `return {
       search: await archive.search('sencha', { limit: 1, space: 'Tea', since: new Date(0) }),
       list: await archive.list({ mode: 'search', until: '2100-01-01' }),
       thread: await archive.thread('${thread.uuid.slice(0, 8)}'),
       gaps: await archive.gaps({ check: true }),
       sync: await archive.sync({ mode: 'study' }),
     };`,
  );
  expect(result).toEqual(expected);
});

test('import and ask give what their commands print, and an answer is told as it grows', async () => {
  const world = await worldWithPackage();
  world.sim.asks.push({ answer: 'The Moon.' }, { answer: 'The Moon.' });
  const elsewhere = ['--out', join(world.dir, 'other'), '--json'];
  const imported = (await world.run(['import', madeSample('council'), ...elsewhere])).json;
  const { result, answer, events } = await inProgram(
    world,
    `const events = [];
     const result = await archive.import(${JSON.stringify(madeSample('council'))});
     return { result, answer: await archive.ask('Why?', { onEvent: (event) => events.push(event) }), events };`,
  );
  expect(result).toEqual({ ...imported, out: world.out });
  expect(answer).toMatchObject({ status: 'answered', answer: 'The Moon.', error: null });
  expect(readFileSync(answer.path, 'utf8')).toContain('The Moon.');
  expect(Object.keys(answer)).toEqual(Object.keys((await world.ask('ask', 'Why?')).json));
  expect(events).toContainEqual({ type: 'thread', uuid: answer.thread_uuid });
  expect(events.findLast(({ type }) => type === 'answer').text).toBe('The Moon.');
});

test.each([
  ['sync({ delayMin: 2.9 })', /at least 3/],
  ['sync({ delayMin: NaN })', /delayMin/],
  ["sync({ delayMin: '1' })", /delayMin/],
  ['sync({ delayMax: 1 })', /above/],
  ['sync({ delay: { min: 0, max: 0 } })', /no option "delay"/],
  ['sync({ storesNothing: true })', /no option/],
  ["sync({ since: 'yesterday' })", /since.*2026-05-01/],
  ['sync({ since: new Date(NaN) })', /since/],
  ["list({ mode: 'chat' })", /deep-research/],
  ['list({ limit: -1 })', /limit/],
  ['list(null)', /object/],
  ['search()', /query/],
  ['import([])', /path/],
  ["ask('Why?', { timeout: 0 })", /timeout/],
  ["ask('Why?', { mode: 'council', models: ['one'] })", /council/],
])('%s is a UsageError, and nothing is sent or written', async (call, message) => {
  const world = await worldWithPackage();
  const error = await inProgram(world, `return failure(() => archive.${call});`);
  expect(error).toEqual({ name: 'UsageError', code: 'USAGE', message: expect.stringMatching(message) });
  expect(world.sim.log).toEqual([]);
  expect(existsSync(world.out)).toBe(false);
});

test("neither sync nor ask files one user's threads under another's name", async () => {
  const world = await worldWithPackage({ accounts: ['alice', 'bob'] });
  world.sim.library.add({});
  await online(world, 'sync');
  const record = join(world.out, 'index/sync_alice.json');
  const user_id = world.sim.logins.get('bob').id;
  world.write(record, JSON.stringify({ ...JSON.parse(readFileSync(record, 'utf8')), user_id }));
  world.sim.log.length = 0;
  const errors = await inProgram(
    world,
    "return [await failure(() => archive.sync()), await failure(() => archive.ask('Why?'))];",
  );
  const refusal = { name: 'SignInError', code: 'SIGN_IN', message: expect.stringContaining('another') };
  expect(errors).toEqual([refusal, refusal]);
  expect(requested(world, 'list', 'ask')).toEqual([]);
});

test('a run that stops early rejects with a named error that has its result so far', async () => {
  const world = await worldWithPackage();
  world.sim.library.addMany(5);
  world.sim.faults.add({ kind: 'thread', skip: 1, times: Infinity, status: 503 });
  const [error, isNamed] = await inProgram(
    world,
    `const error = await archive.sync().catch((thrown) => thrown);
     const classes = [library.TryLaterError, library.PplxError, Error];
     return [await failure(() => Promise.reject(error)), classes.every((each) => error instanceof each)];`,
  );
  expect(error).toMatchObject({ name: 'TryLaterError', code: 'TRY_LATER', result: { new: 1, remaining: 1 } });
  expect(isNamed).toBe(true);
});

test('a second sync of the account ends at once, while an import beside the first loses nothing', async () => {
  const world = await worldWithPackage();
  world.sim.library.addMany(4);
  const result = await inProgram(
    world,
    `const [first, second, imported] = await Promise.all([
       archive.sync(),
       failure(() => archive.sync()),
       archive.import(${JSON.stringify(madeSample('council'))}),
     ]);
     return [first.new, second.name, imported.new];`,
  );
  expect(result).toEqual([4, 'TryLaterError', 1]);
  expect((await offline(world, 'verify --json')).json).toMatchObject({ threads: 5, findings: [] });
});

test('close ends a running sync after it has saved, and later calls are refused', async () => {
  const world = await worldWithPackage();
  world.sim.library.addMany(4);
  const errors = await inProgram(
    world,
    `const onEvent = (event) => event.type === 'item' && event.position === 3 && archive.close();
     return [await failure(() => archive.sync({ onEvent })), await failure(() => archive.list())];`,
  );
  expect(errors.map(({ message }) => message)).toEqual(Array(2).fill('The archive has been closed.'));
  expect((await online(world, 'sync --json')).json).toMatchObject({ new: 2, unchanged: 2 });
});

test.each(['', 'async'])(
  'a listener that throws stops the run, and counts against no thread: %j',
  async (kind) => {
    const world = await worldWithPackage();
    world.sim.library.addMany(2);
    const error = await inProgram(
      world,
      `return failure(() => archive.sync({ onEvent: ${kind} (event) => event.type === 'item' && event.no.such }));`,
    );
    expect(error.name).toBe('TypeError');
    expect((await offline(world, 'status --json')).json.totals.error).toBe(0);
  },
);

test('it sets no signal handler and no V8 flag, also with workers', async () => {
  const world = await worldWithPackage({ scale: 1e9 });
  world.sim.library.addMany(400, () => ({ turns: 1 }));
  const result = await inProgram(
    world,
    `const v8 = await import('node:v8');
     const state = () => [v8.cachedDataVersionTag(), process.eventNames().map(String).sort()];
     const before = state();
     await archive.sync();
     return { before, after: state(), total: (await archive.list({ limit: 1 })).total };`,
  );
  expect(result).toMatchObject({ after: result.before, total: 400 });
}, 120_000);

test('a broken config or a newer format is an error of openArchive itself', async () => {
  const world = await worldWithPackage();
  world.write('broken.toml', 'archive_root = ');
  world.write('newer/index/format.json', '{"version": 99}');
  const errors = await inProgram(
    world,
    `return [{ config: 'broken.toml' }, { out: 'newer' }].map((options) => {
       try { library.openArchive(options); } catch (error) { return error.name + ': ' + error.message; }
     });`,
  );
  expect(errors).toEqual([
    expect.stringMatching(/^PplxError.*broken.toml/),
    expect.stringMatching(/^PplxError.*format 99/),
  ]);
});

test("the manual's example runs", async () => {
  const world = await worldWithPackage();
  world.sim.library.add({ title: 'Brewing', turns: [{ answer: 'Green tea likes 70 degrees.' }] });
  await world.run(['login', '--cookies', world.cookies]);
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(repositoryRoot, 'docs/library.md'), 'utf8'));
  const { child, done } = startModule(world, example);
  child.disconnect();
  const { code, stdout, stderr } = await done;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(/^1\/1 Brewing\n(?:\d.*\n)+1 new, 0 gaps to close\nBrewing: .*70 degrees/);
});

test('no lock stays open between calls, so one whose file was deleted still keeps others out', async () => {
  const world = await worldWithPackage();
  world.sim.library.add({});
  let elsewhere;
  const open = await inProgram(
    world,
    `await archive.sync();
     await test('deleteState');
     await archive.sync();
     const { existsSync, readdirSync, readlinkSync } = await import('node:fs');
     const files = (existsSync('/proc/self/fd') ? readdirSync('/proc/self/fd') : []).map((n) => '/proc/self/fd/' + n);
     return files.filter(existsSync).map((path) => readlinkSync(path)).filter((path) => path.includes('state'));`,
    {
      deleteState() {
        rmSync(world.env.XDG_STATE_HOME, { recursive: true });
        world.sim.onRequest = async ({ kind }) => {
          if (kind === 'list') elsewhere ??= await world.export('sync');
        };
      },
    },
  );
  expect(elsewhere).toMatchObject({ code: 3, stderr: expect.stringContaining('already running') });
  expect(open).toEqual([]);
});

test('a change of the working folder changes neither the login nor the archive', async () => {
  const world = await worldWithPackage({ accounts: ['alice', 'bob'] });
  world.writeCookies(world.sim.logins.signIn('bob'), 'bob/cookies.txt');
  const result = await inProgram(
    world,
    `const relative = library.openArchive({ out: 'archive', cookies: 'cookies.txt' });
     process.chdir('bob');
     return relative.sync();`,
  );
  expect(result).toMatchObject({ account: 'alice', out: world.out });
});

test('a question that waits for another is cancelled at once, and never sent', async () => {
  const world = await worldWithPackage();
  const order = await inProgram(
    world,
    `const order = [];
     const cancel = new AbortController();
     await Promise.all([
       archive.ask('First?', { onEvent: () => cancel.abort('cancelled') }).then(({ status }) => order.push(status)),
       archive.ask('Second?', { signal: cancel.signal }).catch((reason) => order.push(reason)),
     ]);
     return order;`,
  );
  expect(order).toEqual(['cancelled', 'answered']);
  expect(requested(world, 'ask')).toHaveLength(1);
});

test('a question takes sources, files and incognito', async () => {
  const world = await worldWithPackage();
  world.write('notes.txt', 'High tide at six.');
  const options = "{ sources: ['scholar'], attach: ['notes.txt'], incognito: true }";
  expect(await inProgram(world, `return (await archive.ask('When?', ${options})).status;`)).toBe('answered');
  expect(world.sim.requests('ask')[0].body.params).toMatchObject({
    sources: ['scholar'],
    attachments: [expect.stringMatching(/notes\.txt$/)],
    is_incognito: true,
  });
});
