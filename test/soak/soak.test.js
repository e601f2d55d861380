import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';
import { SOAK_WORLD, soak } from './soak.js';

test('faults, kills and damage lose nothing, hide no gap and shorten no pause (C1, P10)', async () => {
  const { problems, texts, comparisons } = await soak(await createWorld(SOAK_WORLD), { rounds: 20, seed: 1 });
  expect(problems.join('\n\n')).toBe('');
  expect(texts).toBeGreaterThan(20);
  expect(comparisons).toBeGreaterThan(0);
}, 400_000);
