// Which account the login probe names, for each mix of cookies that a browser can be left with.
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';

/** The `stale` cookies are those of logins that have ended. Both are lists of `[account, ...kinds]`. */
async function worldWith({ stale = [], live = [], isConfigured = false, ...settings }) {
  const world = await createWorld({ accounts: ['alice', 'bob'], oldCookiesDie: true, ...settings });
  const { logins, library } = world.sim;
  const signIn = ([account, ...kinds]) => logins.signIn(account, kinds);
  const staleCookies = stale.flatMap(signIn);
  for (const { name } of logins.accounts) logins.expire(name);
  world.writeCookies([...staleCookies, ...live.flatMap(signIn)]);
  if (isConfigured) world.writeConfig();
  library.add();
  return world;
}

/** The accounts that the probes have named since the last call. */
function takeProbes({ sim }) {
  const ids = sim.requests('probe').map(({ headers }) => headers['x-pplx-account']);
  sim.log.length = 0;
  return ids.map((id) => sim.logins.accounts.find((account) => account.id === id)?.name ?? 'nobody');
}

const HERS = ['alice', 'per-account'];
const HER_LEGACY = ['alice', 'legacy'];

test.each([
  ['a per-account cookie alone', { live: [HERS] }, ['alice']],
  ['a legacy cookie alone', { live: [HER_LEGACY] }, ['nobody']],
  [
    'a legacy cookie and the last active id',
    { live: [[...HER_LEGACY, 'last-active']], probeNeedsAccount: 'always' },
    ['alice'],
  ],
  [
    'a legacy cookie and a config',
    { live: [HER_LEGACY], isConfigured: true, probeNeedsAccount: 'always' },
    ['alice'],
  ],
  ['a stale legacy cookie', { stale: [HER_LEGACY], live: [HERS] }, ['alice']],
  [
    'a stale legacy cookie and the last active id',
    { stale: [[...HER_LEGACY, 'last-active']], live: [HERS] },
    ['alice'],
  ],
  ["someone else's legacy cookie", { live: [['bob', 'legacy'], HERS] }, ['alice']],
  ['a stale last active id', { stale: [['bob', 'last-active']], live: [HERS] }, ['alice']],
  [
    'a legacy cookie and a stale last active id',
    { stale: [['bob', 'last-active']], live: [HER_LEGACY] },
    ['bob', 'nobody'],
  ],
])('I am signed in with %s, and the next run costs one probe', async (_, cookies, probed) => {
  const world = await worldWith(cookies);
  for (const expected of [probed, ['alice']]) {
    const { code, stderr } = await world.export('index');
    expect(code, stderr).toBe(0);
    expect(world.sim.requests('list')[0].account).toBe('alice');
    expect(takeProbes(world)).toEqual(expected);
  }
});

test.each(['index', 'login', 'init', 'doctor'])(
  '%s finds the good login when that of the last active account is dead',
  async (command) => {
    const world = await worldWith({ stale: [['bob', 'per-account', 'last-active']], live: [HERS] });
    const { code, stderr } = await world.export(command);
    expect(code, stderr).toBe(0);
    expect(takeProbes(world)).toEqual(['bob', 'alice']);
  },
);

test('when the login that I archive with dies, no other account takes its place', async () => {
  const world = await worldWith({
    live: [
      ['bob', 'per-account'],
      [...HERS, 'last-active'],
    ],
  });
  expect((await world.export('index')).code).toBe(0);
  world.sim.logins.expire('alice');

  expect(await world.export('index')).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('has expired'),
  });
  expect(takeProbes(world)).not.toContain('bob');
});

test('a legacy cookie that the service refuses without an id is not just called expired', async () => {
  const world = await worldWith({ live: [HER_LEGACY], probeNeedsAccount: 'always' });
  const { code, stderr } = await world.export('index');
  expect([code, stderr]).toEqual([
    4,
    expect.stringContaining('or it needs the cookie __Secure-pplx.session.'),
  ]);
});

test("someone else's legacy cookie, which gets a 401 for my id, is named as theirs", async () => {
  const world = await worldWith({ live: [['bob', 'legacy']], isConfigured: true });
  const { code, stderr } = await world.export('index');
  expect([code, stderr]).toEqual([4, expect.stringContaining('belongs to bob@example.com')]);
  expect(takeProbes(world)).toEqual(['alice', 'nobody']);
});

test('a dead login costs one probe', async () => {
  const world = await worldWith({ stale: [HERS], isConfigured: true });
  expect([(await world.export('index')).code, takeProbes(world)]).toEqual([4, ['alice']]);
});
