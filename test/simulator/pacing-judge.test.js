import { expect, test } from 'vitest';
import { pacingViolations } from '../support/pacing.js';

/** Requests of one second each, with a number standing for a pause in seconds. */
function logOf(...items) {
  let now = 0;
  return items.flatMap((item) => {
    const start = now;
    now += (typeof item === 'number' ? item : 1) * 1000;
    return typeof item === 'number' ? [] : [{ status: 200, outcome: 'answered', ...item, start, end: now }];
  });
}

const probe = { kind: 'probe' };
const list = { kind: 'list', offset: 0 };
const limited = { ...list, status: 429 };
const down = { ...list, status: 503 };
const plain = (thread) => ({ kind: 'thread', thread, page: 1 });
const blocks = (thread) => ({ kind: 'blocks', thread, page: 1 });
const file = { kind: 'download', thread: 'a' };

test('a run at the proper pace breaks no rule', () => {
  const log = logOf(
    probe,
    down,
    48,
    down,
    144,
    down,
    3,
    plain('a'),
    4,
    blocks('a'),
    file,
    0.5,
    file,
    7.5,
    plain('b'),
  );
  expect(pacingViolations(log)).toEqual([]);
});

test('a breach is told in unscaled seconds', () => {
  expect(pacingViolations(logOf(plain('a'), 0.5, plain('b')), { scale: 10 })).toEqual([
    'P1: 5.0 s between thread a and thread b, under 10 s',
  ]);
});

test.each([
  ['P2', [list, 2.9, { ...list, offset: 95 }]],
  ['P3', [plain('a'), 3.9, blocks('a')]],
  ['P5', [file, 0.4, file]],
  ['P7', [probe, -0.5, list]],
  ['P9', [list, 2.9, plain('a')]],
  ['B1', [down, 48, down, 143, list]],
  ['B2', [limited, 48, limited, 144, limited, 299, plain('a')]],
  ['B4', [{ ...limited, retryAfter: '120' }, 119, list]],
])('a breach of %s is found', (rule, items) => {
  expect(pacingViolations(logOf(...items)).map((line) => line.slice(0, 2))).toEqual([rule]);
});
