import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

const REPORT_MEMORY = ['--require', join(import.meta.dirname, 'report-memory.cjs')];
const MAX_REPEATS = 15;
const REPEAT_BUDGET_MS = 2500;

/** Wall time of one process from start to exit. Node programs also give their peak memory if asked. */
export async function timeOnce(
  [command, ...args],
  { env, cwd, memory = command === process.execPath, codes = [0] },
) {
  const start = performance.now();
  const stdio = ['ignore', 'pipe', 'pipe', 'pipe'];
  const child = spawn(command, memory ? [...REPORT_MEMORY, ...args] : args, { env, cwd, stdio });
  const [[code], stdout, stderr, kilobytes] = await Promise.all([
    once(child, 'close'),
    ...child.stdio.slice(1).map(text),
  ]);
  const ms = performance.now() - start;
  if (!codes.includes(code))
    throw new Error(`${args.join(' ')} exited ${code}:\n${stderr.slice(-2000)}${stdout.slice(-2000)}`);
  return { ms, megabytes: kilobytes ? Number(kilobytes) / 1024 : undefined, stdout };
}

/** A first run warms the caches and gives the memory; the time is the median of the runs after it. */
export async function timeRepeatedly(command, options) {
  const first = await timeOnce(command, options);
  return { ...first, ms: await median(() => timeOnce(command, { ...options, memory: false })) };
}

/** For a call to a server that is already running. */
export async function timeCall(call) {
  await call();
  return { ms: await median(call) };
}

async function median(work) {
  const times = [];
  const deadline = performance.now() + REPEAT_BUDGET_MS;
  do {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  } while (times.length < MAX_REPEATS && (times.length < 3 || performance.now() < deadline));
  return times.sort((a, b) => a - b)[times.length >> 1];
}
