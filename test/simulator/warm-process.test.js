// Other tests rely on a warm process behaving as a new one does.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isRunning } from '../../src/base/lock.ts';
import { startInWarmProcess } from '../support/warm-process.js';
import { createWorld } from '../support/world.js';

function runScript(world, name, code, env = {}) {
  const { child, done } = startInWarmProcess(world.write(name, code), [], { cwd: world.dir, env });
  return done.then((result) => ({ ...result, host: child.pid }));
}

test('a run inherits nothing from the one before it', async () => {
  const world = await createWorld();
  const script = `
    const state = require('./state.cjs');
    const { pid, env } = process;
    const listeners = process.listenerCount('SIGINT');
    console.log(JSON.stringify({ pid, env: { ...env }, listeners, runs: ++state.runs, cwd: process.cwd(), now: Date.now() }));
    process.on('SIGINT', () => {});
    process.chdir('home');
    if (env.DATE_SHIFT) {
      process.exitCode = 3;
      setInterval(() => console.error('tick'), 1).unref();
    } else setTimeout(() => console.error('late'), 20);`;
  world.write('state.cjs', 'exports.runs = 0;');
  const NODE_OPTIONS = `--require "${join(import.meta.dirname, '../sync/shift-date.cjs')}"`;

  const first = await runScript(world, 'script.cjs', script, { NODE_OPTIONS, DATE_SHIFT: '1e9' });
  const second = await runScript(world, 'script.cjs', script);

  expect(first.code, first.stderr).toBe(3);
  expect(first.json.now).toBeGreaterThan(Date.now());
  expect(isRunning(first.json.pid)).toBe(false);
  expect(second).toMatchObject({ host: first.host, code: 0, stderr: 'late\n' });
  expect(second.json).toMatchObject({ listeners: 0, runs: 1, cwd: world.dir });
  expect(second.json.env).toEqual({});
  expect(second.json.now).toBeLessThanOrEqual(Date.now());
});

test.each([
  ['leaves a file open', "require('node:fs').openSync(__filename); process.exitCode = 3", 3],
  ['exits', 'process.exit(4)', 4],
  ['crashes', "Promise.reject(new Error('broken'))", 1],
])('a run that %s ends its process', async (_, script, code) => {
  const world = await createWorld();
  const result = await runScript(world, 'script.cjs', script);
  expect(result.code, result.stderr).toBe(code);
  expect(isRunning(result.host)).toBe(false);
});
