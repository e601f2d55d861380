// Most of a short run's time goes into starting Node and compiling, which a process that is used again does once.
import { fork, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { parseJson, scriptOf, startProgram } from './program.js';

const HOST = join(import.meta.dirname, 'warm-host.cjs');
const READ_AT_START = /^(NODE_|UV_|LC_|LANG|TZ$)/;
/** The one preload whose effect the host can undo. */
const SHIFTS_DATE = /^\s*--require "([^"]*shift-date\.cjs)"$/;

/** Scripts, such as the benchmarks, always start new processes. */
const isWanted = process.env.VITEST && !process.env.NEW_PROCESSES;
const commandsSeen = new Set();
let idleHost;

/** Like `startProgram`, with `child` and `done` alone. Each test file first runs each command in a new process. */
export function startWarmIfSuitable(program, args, options) {
  const command = `${program} ${args[0]}`;
  const isRepeat = commandsSeen.has(command);
  commandsSeen.add(command);
  return isWanted && isRepeat && suitsWarmProcess(options)
    ? startInWarmProcess(scriptOf(program), args, options)
    : startProgram(program, args, options);
}

/** Whether a warm process behaves as a new one would. Playwright keeps state of its own, so a browser rules it out. */
function suitsWarmProcess({ env, input, under }) {
  const { NODE_OPTIONS, ...others } = env;
  return (
    input === '' &&
    !under &&
    env.PPLX_EXPORT_BROWSER === 'none' &&
    (!NODE_OPTIONS || SHIFTS_DATE.test(NODE_OPTIONS)) &&
    !Object.keys(others).some((name) => READ_AT_START.test(name))
  );
}

export function startInWarmProcess(script, args, { cwd, env }) {
  const child = idleHost?.connected && !idleHost.killed ? idleHost : startHost();
  idleHost = undefined;
  // The programs ask whether the process that left a note is alive, so each run borrows the id of one that ends with it.
  const namesake = spawn('cat', { stdio: ['pipe', 'ignore', 'ignore'] });
  const namesakeEnd = once(namesake, 'exit');
  const endMark = randomUUID();
  child.send({
    script,
    args: args.map(String),
    preloads: SHIFTS_DATE.exec(env.NODE_OPTIONS)?.slice(1) ?? [],
    env,
    cwd,
    pid: namesake.pid,
    endMark,
  });
  const done = resultOf(child, endMark).finally(() => {
    namesake.kill();
    return namesakeEnd;
  });
  return { child, done };
}

/** It ends when this process does, since that closes its channel. */
function startHost() {
  const host = fork(HOST, { env: {}, execArgv: [], silent: true });
  host.stdin.end();
  for (const stream of [host.stdout, host.stderr]) stream.setEncoding('utf8');
  return host;
}

/** A run is over when both streams have the mark, followed by the exit code, or when the host has ended. */
async function resultOf(host, endMark) {
  const listening = new AbortController();
  const closed = once(host, 'close', { signal: listening.signal });
  const [stdout, stderr] = await Promise.all([readTo(endMark, host.stdout), readTo(endMark, host.stderr)]);
  const isReusable = stdout.code !== undefined && stderr.code !== undefined;
  const [code, signal] = await (isReusable ? Promise.race([[stdout.code, null], closed]) : closed);
  listening.abort();
  if (isReusable) {
    idleHost?.kill();
    idleHost = host;
  }
  return { code, signal, stdout: stdout.text, stderr: stderr.text, json: parseJson(stdout.text) };
}

function readTo(endMark, stream) {
  const ending = new RegExp(`${endMark}(\\d+)\n$`);
  return new Promise((resolve) => {
    let text = '';
    const finish = (result) => {
      stream.off('data', onData).off('close', onClose);
      resolve(result);
    };
    const onClose = () => finish({ text });
    const onData = (more) => {
      text += more;
      const match = ending.exec(text);
      if (match) finish({ text: text.slice(0, match.index), code: Number(match[1]) });
    };
    stream.on('data', onData).on('close', onClose);
  });
}
