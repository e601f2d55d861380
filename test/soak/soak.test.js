import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';
import { SOAK_WORLD, soak } from './soak.js';

test('faults, edits and kills lose no answer and shorten no pause (C1, P10)', async () => {
  const { problems, answers } = await soak(await createWorld(SOAK_WORLD), { kills: 25, seed: 1 });
  expect(problems).toEqual([]);
  expect(answers).toBeGreaterThan(10);
}, 400_000);
