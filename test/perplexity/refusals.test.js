import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';

test.each([
  [403, { cloudflare_error: true, error_code: 1020 }, 1020],
  [403, 'error code: 1010', 1010],
])(
  "Cloudflare's own refusal (%i, %j) is named, and `auto` looks for a browser",
  async (status, body, number) => {
    const world = await createWorld();
    world.sim.faults.add({ times: Infinity, status, body });

    const direct = await world.export('index', '--transport', 'cookie');
    const auto = await world.export('index');

    expect([direct.code, auto.code]).toEqual([4, 4]);
    expect(direct.stderr).toContain(
      `Cloudflare answered with its error ${number}; this says nothing about your login`,
    );
    expect(auto.stderr).toMatch(/Cloudflare.*No Chrome, Edge, Brave or Chromium was found.*--transport tab/);
  },
);

test.each([
  [429, 'error code: 1015'],
  [522, { cloudflare_error: true, error_code: 522 }],
])("Cloudflare's rate limit or outage (%i) is waited out on the same route", async (status, body) => {
  const world = await createWorld();
  world.sim.faults.add({ kind: 'list', status, body });
  expect((await world.export('index')).code).toBe(0);
  expect(world.pacingViolations()).toEqual([]);
});

test.each([400, 403])('a refusal of one item (%i) is not called a dead login', async (status) => {
  const world = await createWorld();
  const { library, faults } = world.sim;
  const { slug } = library.addSpace({ title: 'Tea' });
  for (const code of ['COLLECTION_ACCESS_NOT_ALLOWED', 'SPACE_ACCESS_NOT_ALLOWED', 'INVALID_COLLECTION']) {
    faults.add({ kind: 'space-threads', status, code });
    expect(await world.export('space-index', slug)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('There is no space'),
    });
  }

  library.addMany(5, () => ({}));
  faults.add({ kind: 'thread', times: 4, status, code: 'INVALID_THREAD' });
  expect([(await world.export('batch')).code, world.folders().size]).toEqual([3, 1]);
});

test('a list without times is reported as a change in the service', async () => {
  const world = await createWorld();
  const { uuid } = world.sim.library.add({});
  world.sim.faults.add({ kind: 'list', times: Infinity, body: [{ uuid, title: 'Undated' }] });

  for (const [command, exit] of Object.entries({ sync: 3, doctor: 1 })) {
    const { code, stdout, stderr } = await world.export(command);
    expect([code, stdout + stderr]).toEqual([
      exit,
      expect.stringContaining('Perplexity has changed its list'),
    ]);
  }
});
