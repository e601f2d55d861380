import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Clock } from '../../src/net/clock.ts';
import { TabRoute } from '../../src/net/tab/tab-route.ts';
import { activeAccountScript } from '../../src/simulator/endpoints/account.ts';
import { setCookieHeader } from '../../src/simulator/logins.ts';
import { browserPath } from '../support/browser.js';
import { hasDesktop, startEverydayBrowser } from '../support/everyday-browser.js';
import { listFiles, snapshot } from '../support/tree.js';
import { createWorld } from '../support/world.js';

/** Slow enough that a busy machine gets the prompt answered in time. */
const SCALE = 4;
const PATIENTLY = { timeout: 60_000, interval: 50 };
const QUICKLY = ['--delay-min', '3', '--delay-max', '3'];
const TAB = ['--transport', 'tab'];
const CLEARANCE = 'cf_clearance=passed; Path=/; Secure; SameSite=None; Partitioned';
/** The user's tab keeps a request open, which ends if the tab or its connection is disturbed. */
const USERS_PAGE = '<title>My own tab</title><script>fetch("/held")</script>';

const cookiesOf = (world, account, kinds) => world.sim.logins.signIn(account, kinds).map(setCookieHeader);
const switchingTo = (world, account) => cookiesOf(world, account, ['per-account', 'last-active']);
const storing = ({ sim }, account) => activeAccountScript(sim.logins.get(account));
const probedIds = ({ sim }) => sim.requests('probe').map(({ headers }) => headers['x-pplx-account']);

/** A script for the user's page, which notes bob as the active account while the first request of a kind waits. */
const storingBobDuring = (kind) => (world) => {
  const { sim } = world;
  const arrivalOf = (isMeant) => vi.waitUntil(() => sim.log.some(isMeant), PATIENTLY);
  sim.onRequest = async (request) => {
    if (request.path === '/switch') await arrivalOf((each) => each.kind === kind);
    if (request.kind === kind) await arrivalOf(({ path }) => path === '/switched');
  };
  const store = `localStorage['pplx-last-active-account'] = '"${sim.logins.get('bob').id}"'`;
  return `${storing(world, 'alice')}<script>fetch('/switch').then(() => { ${store}; fetch('/switched'); })</script>`;
};

/** A user who is signed in as alice, in the only browser that Cloudflare lets through. */
async function atTheirDesk({ kinds, script = (world) => storing(world, 'alice'), ...options } = {}) {
  const world = await createWorld({ scale: SCALE, challenge: 'uncleared', ...options });
  const { faults, log, origin } = world.sim;
  const headers = {
    'content-type': 'text/html',
    'set-cookie': [...cookiesOf(world, 'alice', kinds), CLEARANCE],
  };
  faults.add({
    kind: 'page',
    when: ({ path }) => path === '/mine',
    status: 200,
    headers,
    body: script(world) + USERS_PAGE,
  });
  faults.add({ kind: 'page', when: ({ path }) => path === '/held', effect: 'stall' });
  const browser = await startEverydayBrowser(world, `${origin}/mine`);
  await vi.waitUntil(() => log.some(({ path }) => path === '/held'), PATIENTLY);
  const run = async (args, { button = 'Allow', ...settings } = {}) => {
    const { done } = world.start([...args, '--out', world.out], settings);
    await Promise.race([done, browser.press(button)]);
    return done;
  };
  return { world, browser, run };
}

function expectEnd({ code, stderr }, wanted, message = '') {
  expect([code, stderr], stderr).toEqual([wanted, expect.stringContaining(message)]);
}

test('with debugging off, the steps are explained and nothing is sent', async () => {
  const world = await createWorld();
  expectEnd(await world.run(['index', ...TAB]), 4, 'open chrome://inspect/#remote-debugging');
  expectEnd(await world.export('index', ...TAB), 2, 'leave out --cookies');
  expect(world.sim.log).toEqual([]);
});

describe.skipIf(!hasDesktop)('in the browser that I already use', () => {
  test('I archive and ask while every other route is challenged, and my own tab is untouched', async () => {
    const { world, browser, run } = await atTheirDesk({ env: { PPLX_EXPORT_BROWSER: browserPath } });
    const { sim } = world;
    const answer = '潮汐 🌊 '.repeat(50_000).trim();
    const long = sim.library.add({ turns: [{ question: 'Long?', answer }] });
    sim.library.add({ mode: 'council' });

    expectEnd(await world.export('index'), 4, '--transport tab');
    expect(browser.wire.requests).toBe(0);
    await world.run(['logout']);

    expectEnd(await run(['login', ...TAB]), 0, 'Press Allow');
    expect(readFileSync(world.configFile, 'utf8')).toMatch(/\[accounts.alice\][^[]*transport = "tab"/);
    expectEnd(await run(['sync', ...QUICKLY]), 0);
    expect(world.folders().size).toBe(2);
    expect(world.read(long).includes(answer)).toBe(true);
    expect(world.pacingViolations({ delayMin: 3, delayMax: 3 })).toEqual([]);
    sim.asks.push({ answer: 'The Moon pulls.', patches: true, eventGap: 5 });
    const asked = await run(['ask', 'Why tides?'], { program: 'pplx-ask' });
    expectEnd(asked, 0);
    expect(asked.stdout).toContain('The Moon pulls.');
    expect([sim.requests('ask').length, world.folders().size]).toEqual([1, 3]);

    const { commands, received, requests } = browser.wire;
    const targetsOf = (name) =>
      commands.filter(({ method }) => method === `Target.${name}`).map(({ params }) => params.targetId);
    expect(requests).toBe(3);
    expect(new Set(commands.map(({ method }) => method))).toEqual(
      new Set([
        'Target.createTarget',
        'Target.attachToTarget',
        'Page.navigate',
        'Runtime.evaluate',
        'Target.closeTarget',
      ]),
    );
    const created = [...received.matchAll(/"result":\{"targetId":"(\w+)"/g)].map(([, id]) => id);
    expect(targetsOf('attachToTarget')).toEqual(created);
    expect(targetsOf('closeTarget').sort()).toEqual(created.sort());
    expect(received).not.toMatch(/simsecret|cf_clearance|My own tab|\/mine/);
    expect(JSON.stringify(snapshot(join(world.env.XDG_STATE_HOME, 'pplx-export')))).not.toContain(
      'simsecret',
    );
    expect(sim.log.filter(({ path }) => path === '/held').map(({ outcome }) => outcome)).toEqual([undefined]);
    expect(await browser.xdotool('search', '--name', 'My own tab')).not.toBe('');

    await world.run(['logout']);
    expect(readFileSync(world.configFile, 'utf8')).toContain('transport = "auto"');
  }, 240_000);

  test('a question whose connection drops is not sent again (E8)', async () => {
    const { world, run } = await atTheirDesk();
    world.sim.faults.add({ kind: 'ask', effect: 'lost' });
    const { code } = await run(['ask', 'Once?', ...TAB], { program: 'pplx-ask' });
    expect([code, world.sim.requests('ask').length]).toEqual([1, 1]);
  });

  test('a refusal, an unanswered prompt and an ended browser are each named', async () => {
    const { world, browser, run } = await atTheirDesk();
    expectEnd(await run(['index', ...TAB], { button: 'Cancel' }), 4, 'was not allowed in Chromium');
    const doctor = await world.export('doctor');
    expect(doctor.stdout).toContain('--transport tab can ask Chromium');
    world.sim.log.length = 0;
    const hasty = { env: { PPLX_EXPORT_TIME_SCALE: '1000' } };
    expectEnd(await world.run(['index', ...TAB], hasty), 4, 'Nobody answered the prompt');
    expect(browser.wire.requests).toBe(2);
    await browser.kill();
    expectEnd(await world.run(['index', ...TAB]), 4, 'No running Chrome');
    expect(world.sim.requests()).toEqual([]);
  });

  test.each([
    ['tab', (browser) => browser.xdotool('mousemove', 380, 20, 'click', 2)],
    ['browser', (browser) => browser.kill()],
  ])('closing the %s ends the run with progress kept', async (_, close) => {
    const { world, browser, run } = await atTheirDesk();
    world.sim.library.addMany(3, () => ({}));
    world.sim.faults.add({ kind: 'thread', skip: 1, effect: 'stall' });
    const running = run(['batch', ...TAB, ...QUICKLY]);
    await vi.waitUntil(() => world.sim.requests('thread').length === 2, PATIENTLY);
    await close(browser);

    expectEnd(await running, 3, 'was closed. Progress is saved');
    expect([world.folders().size, browser.wire.requests]).toEqual([1, 1]);
  });

  test('switching to another account ends the run, and nothing of it is filed', async () => {
    const { world, run } = await atTheirDesk({
      accounts: ['alice', 'bob'],
      script: storingBobDuring('thread'),
    });
    const { library, faults } = world.sim;
    library.addMany(3, () => ({}));
    library.add({ account: 'bob', title: 'Private to Bob' });
    world.writeConfig();
    faults.add({ kind: 'thread', headers: { 'set-cookie': switchingTo(world, 'bob') } });

    expectEnd(await run(['batch', ...TAB, ...QUICKLY]), 4, 'switched to another account');
    expectEnd(await run(['batch', ...TAB, '--skip-auth-check']), 4, 'belongs to bob@example.com');
    expect(world.folders().size).toBe(1);
    expect(JSON.stringify(world.snapshot())).not.toContain('Private to Bob');
  });

  test.each([
    ['says so', (bob) => ({ 'x-pplx-account-used': bob.id })],
    ['does not say whose it is', (_, cookies) => ({ 'set-cookie': cookies })],
  ])("another account's list is not filed when the reply %s", async (_, headersFor) => {
    const { world, run } = await atTheirDesk({ accounts: ['alice', 'bob'] });
    const headers = headersFor(world.sim.logins.get('bob'), switchingTo(world, 'bob'));
    const rows = [{ uuid: 'b0b', title: 'Private to Bob', last_query_datetime: '2026-01-01T00:00:00' }];
    world.sim.faults.add({ kind: 'list', times: Infinity, status: 200, headers, body: JSON.stringify(rows) });

    expectEnd(await run(['index', ...TAB]), 4, 'switched to another account');
    expect(listFiles(world.out).filter((path) => path.includes('library_'))).toEqual([]);
  });

  test('a switch is noticed although the earlier account stays signed in', async () => {
    const script = storingBobDuring('list');
    const { world, run } = await atTheirDesk({ accounts: ['alice', 'bob'], script });
    const rows = [{ uuid: 'b0b', title: 'Private to Bob', last_query_datetime: '2026-01-01T00:00:00' }];
    world.sim.faults.add({ kind: 'list', times: Infinity, status: 200, body: JSON.stringify(rows) });

    expectEnd(await run(['index', ...TAB]), 4, 'switched to another account');
    expect(listFiles(world.out).filter((path) => path.includes('library_'))).toEqual([]);
  });

  test.each([
    ['the active account in storage', { stored: 'alice' }, ['alice']],
    ['a stale id in storage, by the config', { stored: 'bob', isConfigured: true }, ['alice']],
    ['a stale id in storage and a legacy cookie', { stored: 'bob', kinds: ['legacy'] }, ['bob', undefined]],
    ['nothing in storage and a legacy cookie', { kinds: ['legacy'] }, [undefined]],
  ])('I am signed in with %s', async (_, { stored, kinds, isConfigured }, probed) => {
    const script = (world) => (stored ? storing(world, stored) : '');
    const { world, run } = await atTheirDesk({ accounts: ['alice', 'bob'], kinds, script });
    if (isConfigured) world.writeConfig();
    world.sim.library.add();

    expectEnd(await run(['index', ...TAB]), 0);
    expect(probedIds(world)).toEqual(probed.map((name) => name && world.sim.logins.get(name).id));
  });

  test('a command that covers two accounts prompts once, and says how to reach the other', async () => {
    const { world, browser, run } = await atTheirDesk({ accounts: ['alice', 'bob'], challenge: 'off' });
    const { library, logins } = world.sim;
    const space = library.addSpace({ title: 'Left', account: 'bob' });
    for (const account of ['alice', 'bob']) library.add({ account, space });
    world.writeConfig();
    world.writeCookies(logins.signIn('bob'));
    expectEnd(await world.export('index', '--account', 'bob'), 0);
    expectEnd(await run(['index', ...TAB]), 0);

    const { stdout, stderr } = await run(['spaces', '--fetch-meta', ...TAB]);
    expect(stdout + stderr).toContain('run the command again with --account bob');
    expect(browser.wire.requests).toBe(2);
  });

  test('a tab that I steer to another site is left to me, and nothing is sent from there', async () => {
    const { world, browser, run } = await atTheirDesk();
    world.sim.library.addMany(2, () => ({}));
    world.sim.faults.add({ kind: 'thread', skip: 1, effect: 'stall' });
    const running = run(['batch', ...TAB, ...QUICKLY]);
    await vi.waitUntil(() => world.sim.requests('thread').length === 2, PATIENTLY);
    await browser.xdotool('mousemove', 380, 20, 'click', 1, 'sleep', 0.5, 'mousemove', 500, 63, 'click', 1);
    await browser.xdotool('type', `${world.sim.files.origin}/elsewhere\n`);

    expectEnd(await running, 0);
    const sent = (name) => browser.wire.commands.filter(({ method }) => method === `Target.${name}`).length;
    expect([world.folders().size, sent('createTarget'), sent('closeTarget')]).toEqual([2, 2, 1]);
  });

  test('a challenge is brought to the front for me to answer, and replies then stream', async () => {
    const { world, browser } = await atTheirDesk();
    const { origin, faults } = world.sim;
    vi.stubEnv('PPLX_EXPORT_BROWSER_DATA', join(world.env.XDG_CONFIG_HOME, 'chromium'));
    const { signal } = new AbortController();
    const notices = [];
    const report = ({ text }) => notices.push(text);
    const route = new TabRoute({ origin, attended: true, clock: new Clock(), signal, report });
    onTestFinished(() => vi.unstubAllEnvs());
    const request = { method: 'GET', url: new URL('/api/auth/session', origin), headers: {} };
    await Promise.all([route.prepare(request), browser.press('Allow')]);

    const body = '<title>Just a moment...</title><a href="/" style="position:fixed;inset:0">I am human</a>';
    faults.add({
      kind: 'page',
      when: ({ path }) => path === '/',
      status: 403,
      headers: { 'content-type': 'text/html' },
      body,
    });
    route.meetChallenge();
    let isAnswered = false;
    const answering = route.prepare(request).finally(() => {
      isAnswered = true;
    });
    await vi.waitUntil(() => notices.join().includes('Answer it in your browser'), PATIENTLY);
    await vi.waitUntil(
      async () => isAnswered || browser.xdotool('mousemove', 500, 500, 'click', 1),
      PATIENTLY,
    );
    await answering;

    expect([await route.prepare(request), await route.prepare(request)]).toEqual(['turn spent', 'ready']);
    // A reply that never ends is readable as it comes.
    faults.add({ kind: 'probe', effect: 'drip' });
    const { status, body: reply } = await route.send(request, signal);
    expect([status, String((await reply.next()).value)]).toEqual([200, expect.stringMatching(/^ +$/)]);
    await route.close();
  });
});
