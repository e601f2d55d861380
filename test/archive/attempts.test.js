import fc from 'fast-check';
import { expect, test } from 'vitest';
import { afterFailure, retryAt } from '../../src/archive/state/attempts.ts';

const failedTry = fc.record({
  message: fc.constantFrom('HTTP 403', 'HTTP 404'),
  blame: fc.constantFrom('none', 'likely', 'proven'),
  refusalsToGiveUp: fc.constantFrom(3, undefined),
});
const afterAll = (tries) => tries.reduce(afterFailure, {});

test('an item is given up on only after three like refusals, the last with proof (G4)', () => {
  fc.assert(
    fc.property(fc.array(failedTry, { maxLength: 12 }), (tries) => {
      const counted = tries.filter(({ blame }) => blame !== 'none');
      const isEarned = counted.some(
        (last, index) =>
          index >= 2 &&
          last.blame === 'proven' &&
          counted
            .slice(index - 2, index + 1)
            .every((each) => each.refusalsToGiveUp && each.message === last.message),
      );
      if (!isEarned) expect(afterAll(tries).unavailable).toBeUndefined();
      expect(afterAll(tries).failures ?? 0).toBe(counted.length);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('an outage never makes an item rest (B5)', () => {
  const attempt = afterAll(Array(9).fill({ message: 'HTTP 503', blame: 'none' }));
  expect(retryAt(attempt)).toBeLessThanOrEqual(Date.now());
});
