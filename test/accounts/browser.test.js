import { execFile, spawnSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { BrowserRoute } from '../../src/net/browser/browser-route.ts';
import { browserFlags } from '../../src/net/browser/installed.ts';
import { Clock } from '../../src/net/clock.ts';
import { listen } from '../../src/simulator/server.ts';
import { browserPath } from '../support/browser.js';
import { listFiles } from '../support/tree.js';
import { createWorld } from '../support/world.js';

/** Slow enough that a busy machine does not run into the scaled time-out. */
const SCALE = 25;
const QUICKLY = ['--delay-min', '3', '--delay-max', '3'];

const browserWorld = (options) =>
  createWorld({ scale: SCALE, env: { PPLX_EXPORT_BROWSER: browserPath }, ...options });
const succeeds = async (running) => {
  const result = await running;
  expect(result.code, result.stderr).toBe(0);
  return result;
};
const browsersOf = ({ home }) =>
  spawnSync('ps', ['axww', '-o', 'args'], { encoding: 'utf8' })
    .stdout.split('\n')
    .filter((line) => line.includes(`--user-data-dir=${home}`));
const browsersEnd = (world) =>
  vi.waitFor(() => expect(browsersOf(world)).toEqual([]), { timeout: 20_000, interval: 200 });
const directRequests = ({ sim }) => sim.requests().filter(({ headers }) => !headers['sec-fetch-site']);

/** A browser whose ordinary window is played by a headless one with these flags. */
function playUser(world, flags) {
  const script = `#!/bin/sh
case "$*" in *--remote-debugging-pipe*) exec "${browserPath}" "$@";; esac
echo "$*" > "${world.dir}/window-flags"
exec "${browserPath}" ${flags} "$@"
`;
  world.env.PPLX_EXPORT_BROWSER = world.write('browser.sh', script);
  chmodSync(world.env.PPLX_EXPORT_BROWSER, 0o755);
}

const { signal } = new AbortController();

function routeTo(server, executable, options) {
  const cookies = { list: () => [], update() {} };
  const route = new BrowserRoute(executable, {
    clock: new Clock(),
    report() {},
    signal,
    userId() {},
    origin: server.origin,
    cookies,
    ...options,
  });
  onTestFinished(() => Promise.all([route.close(), server.close()]));
  return route;
}

describe.skipIf(!browserPath)('in a real Chromium', () => {
  test('I sign in by hand, and then sync with no flag', async () => {
    const world = await browserWorld({ signInAs: 'alice', oldCookiesDie: true });
    const thread = world.sim.library.add({});
    playUser(world, '--headless --dump-dom');

    const login = await succeeds(world.run(['login', '--out', world.out], { input: null }));
    await succeeds(world.run(['sync'], { cwd: world.home }));

    expect(login.stderr).toContain('type the code');
    expect([...world.folders().keys()]).toEqual([thread.uuid]);
    const flags = readFileSync(join(world.dir, 'window-flags'), 'utf8');
    expect(flags).toContain('--password-store=basic --use-mock-keychain --disable-background-networking');
    expect(flags).not.toMatch(/remote-debugging|automation/);
    expect(browsersOf(world)).toEqual([]);
  });

  test('Enter closes the sign-in window and keeps its fresh cookies, even those with no date', async () => {
    const world = await browserWorld();
    playUser(world, '--headless --remote-debugging-port=0');
    const cookies = world.sim.logins
      .signIn('alice')
      .map(({ name, value }) => `${name}=${value}; Path=/; Secure`);
    world.sim.faults.add({
      kind: 'page',
      status: 302,
      headers: { location: '/home', 'set-cookie': cookies },
    });
    const { child, done } = world.start(['login', '--json'], { input: null });
    await vi.waitFor(() => expect(world.sim.log.map(({ account }) => account)).toContain('alice'), {
      timeout: 60_000,
    });
    child.stdin.write('\n');
    expect((await succeeds(done)).json.email).toBe('alice@example.com');
  });

  test('the sign-in window ends with a killed command', async () => {
    const world = await browserWorld();
    playUser(world, '--headless --remote-debugging-port=0');
    const { child } = world.start(['login'], { input: null });
    await vi.waitFor(() => expect(world.sim.requests('page')).not.toEqual([]), { timeout: 60_000 });
    child.kill('SIGKILL');
    await browsersEnd(world);
  });

  test('a service that challenges direct requests is archived whole, and the route is remembered (E7)', async () => {
    const world = await browserWorld({ challenge: 'direct', oldCookiesDie: true });
    const answer = '潮汐 🌊 '.repeat(50_000).trim();
    const long = world.sim.library.add({ turns: [{ question: 'Long?', answer }] });
    world.sim.library.add({ mode: 'council' });
    world.sim.faults.add({ kind: 'blocks', effect: 'cut-off' });

    const first = await succeeds(world.export('sync', '-v', '--log-file', ...QUICKLY));
    expect(world.folders().size).toBe(2);
    expect(world.read(long).includes(answer)).toBe(true);
    const [challenged, page, probe] = world.sim.log;
    expect(world.sim.requests('page')).toEqual([page]);
    for (const gap of [page.start - challenged.end, probe.start - page.end])
      expect(gap).toBeGreaterThan(2990 / SCALE);
    expect(world.pacingViolations({ delayMin: 3, delayMax: 3 })).toEqual([]);
    expect(JSON.stringify([first, world.snapshot()])).not.toContain('simsecret');

    await succeeds(world.export('index'));
    expect(directRequests(world)).toHaveLength(1);
    expect(browsersOf(world)).toEqual([]);

    // The token that the browser rolled serves the direct route too.
    world.sim.settings.challenge = 'off';
    await succeeds(world.export('index', '--transport', 'cookie'));
    await succeeds(world.run(['logout']));
    expect(listFiles(world.home).filter((path) => path.includes('/profiles/'))).toEqual([]);
  });

  test("Cloudflare's refusal in JSON moves `auto` to the browser", async () => {
    const world = await browserWorld();
    const when = ({ headers }) => !headers['sec-fetch-site'];
    world.sim.faults.add({
      when,
      times: Infinity,
      status: 403,
      body: { cloudflare_error: true, error_code: 1010 },
    });
    await succeeds(world.export('index'));
    expect(directRequests(world)).toHaveLength(1);
  });

  test('a challenge on both routes exits 4 with progress kept', async () => {
    const world = await browserWorld();
    world.sim.library.addMany(2, () => ({}));
    world.sim.onRequest = () => {
      if (world.sim.requests('thread').some(({ status }) => status === 200))
        world.sim.settings.challenge = 'all';
    };
    const { code, stderr } = await world.export('sync', ...QUICKLY);
    expect([code, stderr]).toEqual([4, expect.stringContaining('--transport tab')]);
    expect(world.folders().size).toBe(1);
    expect(browsersOf(world)).toEqual([]);
  });

  test('a long run hands the profile to a short one, and its browser ends when it is killed', async () => {
    const world = await browserWorld({ oldCookiesDie: true });
    world.sim.library.addMany(3, () => ({}));
    await succeeds(world.export('login'));
    const long = world.start([
      'batch',
      '--transport',
      'browser',
      '--delay-min',
      '9000',
      '--delay-max',
      '9000',
    ]);
    await long.printed(/\[2\/3\]/);
    await succeeds(world.run(['index', '--transport', 'browser']));
    long.child.kill('SIGINT');
    expect((await long.done).code).toBe(130);

    const killed = world.start(['batch', '--transport', 'browser']);
    await killed.printed(/\[1\/2\]/);
    expect(browsersOf(world)).not.toEqual([]);
    killed.child.kill('SIGKILL');
    await browsersEnd(world);
  });

  test('the browser switches between two accounts', async () => {
    const world = await browserWorld({ accounts: ['alice', 'bob'] });
    const { logins, library } = world.sim;
    const bobs = library.add({ account: 'bob' });
    library.add({ account: 'alice' });
    world.writeCookies([...logins.signIn('bob'), ...logins.signIn('alice', ['per-account', 'last-active'])]);
    world.writeConfig({ accounts: { bob: { email: 'BOB@example.com' } } });
    await succeeds(world.export('batch', '--account', 'bob', '--transport', 'webbridge'));
    expect(world.sim.requests('probe').map(({ account }) => account)).toEqual(['alice', 'bob']);
    expect([...world.folders().keys()]).toEqual([bobs.uuid]);
  });

  test('a stream arrives while it is still being sent', async () => {
    const world = await browserWorld();
    let sendRest;
    const firstRead = new Promise((resolve) => {
      sendRest = resolve;
    });
    async function* events() {
      yield 'data: 1\n\n';
      await firstRead;
      yield 'data: 2\n\n';
    }
    const stream = () => ({ status: 200, headers: { 'content-type': 'text/event-stream' }, body: events() });
    const server = await listen({
      receive: async () => undefined,
      answer: ({ method }) => (method === 'POST' ? stream() : { status: 200, headers: {}, body: 'Home' }),
    });
    const route = routeTo(server, browserPath, { stateFolder: world.home });

    expect([await route.prepare(), await route.prepare()]).toEqual(['turn spent', 'ready']);
    const reply = await route.send(
      { method: 'POST', url: new URL(server.origin), headers: {}, body: '{}' },
      signal,
    );
    let text = '';
    for await (const chunk of reply.body) {
      text += Buffer.from(chunk);
      sendRest();
    }
    expect(text).toBe('data: 1\n\ndata: 2\n\n');
  });

  test("the home page's own scripts get no request out (P7)", async () => {
    const world = await browserWorld();
    const body = '<img src="/logo"><script>setInterval(() => fetch("/rest/poll"), 2)</script>';
    world.sim.faults.add({ kind: 'page', status: 200, headers: { 'content-type': 'text/html' }, body });
    await succeeds(world.export('login', '--transport', 'browser'));
    expect(world.sim.log.map(({ path }) => path)).toEqual(['/', '/api/auth/session']);
  });

  test.each([403, 200])('nobody is asked to answer a challenge (%i) in a driven window', async (status) => {
    const world = await browserWorld();
    const page = {
      status,
      headers: { 'content-type': 'text/html' },
      body: '<title>Just a moment...</title>',
    };
    const server = await listen({ receive: async () => undefined, answer: () => page });
    const route = routeTo(server, browserPath, { stateFolder: world.home, attended: true });

    await expect(route.prepare()).rejects.toThrow(/--transport tab.*window that `pplx-export login` opens/);
  });

  test('a partitioned cookie is restored to its partition, where the service can replace it', async () => {
    const world = await browserWorld();
    const setClearance = (text) =>
      world.sim.faults.add({
        kind: 'probe',
        headers: {
          'set-cookie': `cf_clearance=${text}; Path=/; Secure; HttpOnly; SameSite=None; Partitioned`,
        },
      });
    setClearance('old');
    await succeeds(world.export('login', '--transport', 'browser'));
    setClearance('; Max-Age=0');
    await succeeds(world.run(['index', '--transport', 'browser']));

    const lastSent = (kind) => world.sim.requests(kind).at(-1).headers.cookie;
    expect(lastSent('probe')).toContain('cf_clearance=old');
    expect(lastSent('list')).not.toContain('cf_clearance');
  });

  test.runIf(process.platform === 'linux')(
    'a login is imported from a profile, by name or by search',
    async () => {
      const world = await createWorld({ signInAs: 'alice' });
      const missing = await world.run(['login', '--cookies-from', 'chromium']);
      expect([missing.code, missing.stderr]).toEqual([
        4,
        expect.stringMatching(/not found.*pplx-export login/),
      ]);

      const { origin } = world.sim;
      const profile = `--user-data-dir=${world.env.XDG_CONFIG_HOME}/chromium`;
      await promisify(execFile)(
        browserPath,
        [profile, ...browserFlags(origin), '--headless', '--dump-dom', origin],
        { env: world.env },
      );

      expect(
        (await succeeds(world.run(['login', '--cookies-from', 'chromium', '--json']))).json.account,
      ).toBe('alice');
      await succeeds(world.run(['logout']));
      expect((await succeeds(world.run(['index']))).stderr).toContain('Using the login found in chromium');
    },
  );
});
