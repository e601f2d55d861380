import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';
import { kindsSent, paramsSent } from './helpers.js';

const OLD = '# Mine\n[models]\nlast_refreshed = "2020-01-01T00:00:00Z"\n';

test('`models` lists the models and their defaults', async () => {
  const world = await createWorld();

  const { code, stdout } = await world.ask('models');

  expect(code).toBe(0);
  expect(stdout).toMatch(/^pplx_alpha +deep-research +research +PERPLEXITY$/m);
  expect(stdout).toMatch(/^ {2}search +pplx_pro$/m);
});

test('`models --refresh` saves the list that questions take their defaults from', async () => {
  const world = await createWorld();
  world.writeConfig(OLD);
  const body = { models: {}, default_models: { search: 'newer' } };
  world.sim.faults.add({ kind: 'models', body });

  const before = await world.ask('ask', 'Why?', '--no-export');
  await world.ask('models', '--refresh');
  const after = await world.ask('ask', 'Why?', '--no-export');

  expect(before.stderr).toContain('over 7 days old');
  expect(after.stderr).not.toContain('days old');
  expect(paramsSent(world).model_preference).toBe('newer');
  expect(readFileSync(world.configFile, 'utf8')).toContain('# Mine');
  expect(JSON.parse(readFileSync(join(dirname(world.configFile), 'models_cache.json')))).toEqual(body);
});

test('the defaults of the config apply until a list is saved', async () => {
  const world = await createWorld();
  world.writeConfig('[models]\ncouncil_defaults = ["a", "b"]\n[models.mode_defaults]\ncouncil = "chair"\n');
  const askCouncil = () => world.ask('ask', 'Why?', '--mode', 'council', '--no-export');

  await askCouncil();
  expect(paramsSent(world)).toMatchObject({
    model_preference: 'chair',
    compare_model_preferences: ['a', 'b'],
  });

  await world.ask('models', '--refresh');
  await askCouncil();
  expect(paramsSent(world).model_preference).toBe('pplx_agentic_research');
});

test('with auto_refresh an old list is renewed before the question', async () => {
  const world = await createWorld();
  world.writeConfig(`${OLD}auto_refresh = true\n`);

  await world.ask('ask', 'Why?', '--no-export');

  expect(kindsSent(world)).toEqual(['probe', 'models', 'ask']);
});

test('`mark-read` marks a thread by its context', async () => {
  const world = await createWorld();
  const { uuid, contextUuid } = world.sim.library.add();

  const { json } = await world.ask('mark-read', `https://www.perplexity.ai/search/${uuid}`);

  expect(json).toEqual({ uuid, context_uuid: contextUuid, result: { status: 'success' } });
});

test('`space-create` creates a space', async () => {
  const world = await createWorld();

  const { json } = await world.ask('space-create', 'Sea', '--description', 'Tides');

  const [{ uuid, slug, description }] = world.sim.library.spaces;
  expect(json).toEqual({ uuid, slug, url: `https://www.perplexity.ai/spaces/${slug}` });
  expect(description).toBe('Tides');
});

test('a space whose reply is lost is not created twice (E8)', async () => {
  const world = await createWorld();
  world.sim.faults.add({ kind: 'create-space', effect: 'lost' });

  const { code, stderr } = await world.ask('space-create', 'Sea');

  expect([code, world.sim.library.spaces.length]).toEqual([1, 1]);
  expect(stderr).toContain('It may exist');
});
