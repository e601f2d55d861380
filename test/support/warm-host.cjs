// A process that runs the built programs one after another, as `warm-process.js` asks. Only compiled code carries
// over: each run evaluates dist/ anew, and ends as a process does, when its event loop is empty.
const { subscribe } = require('node:diagnostics_channel');
const { fstatSync, readdirSync, readFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { dirname } = require('node:path');
const { Readable } = require('node:stream');
const { compileFunction } = require('node:vm');

const DISPATCHER = Symbol.for('undici.globalDispatcher.1');
const SCOPE = ['exports', 'require', 'module', '__filename', '__dirname'];
const { now } = Date;
const { uptime } = process;
const compiled = new Map();

/** What undoes the current run's traces. */
let cleanUps = [];

// A process that ends takes along its idle connections, workers and timers.
subscribe('net.client.socket', ({ socket }) => cleanUps.push(() => socket.destroy()));
process.on('worker', (worker) => cleanUps.push(() => worker.terminate()));
for (const name of ['setTimeout', 'setInterval']) {
  globalThis[name] = new Proxy(globalThis[name], {
    apply(start, _, args) {
      const timer = start(...args);
      cleanUps.push(() => clearTimeout(timer));
      return timer;
    },
  });
}

process.once('message', run);

function run({ script, args, preloads, env, cwd, pid, endMark }) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  process.argv = [process.execPath, script, ...args];
  process.exitCode = undefined;
  const startedAt = uptime();
  process.uptime = () => uptime() - startedAt;
  Date.now = now;
  Object.defineProperty(process, 'pid', { value: pid, configurable: true });
  Object.defineProperty(process, 'stdin', { value: Readable.from([]), configurable: true });
  for (const emitter of [process, process.stdout, process.stderr]) cleanUps.push(listenerRestorer(emitter));

  // With no listener for messages, the channel does not keep the event loop going.
  process.once('beforeExit', () => finish(endMark));
  const modules = new Map();
  for (const file of [...preloads, script]) load(file, modules);
}

async function finish(endMark) {
  process.emit('exit', process.exitCode ?? 0);
  const code = process.exitCode ?? 0;
  const due = cleanUps;
  cleanUps = [];
  await Promise.all(due.map((cleanUp) => cleanUp()));
  const dispatcher = globalThis[DISPATCHER];
  if (dispatcher) globalThis[DISPATCHER] = new dispatcher.constructor();
  // An open file may hold a lock, which only the end of the process is sure to free.
  if (hasOpenFile()) process.exit(code);
  process.once('message', run);
  for (const stream of [process.stdout, process.stderr]) stream.write(`${endMark}${code}\n`);
}

/** `require`, except that our own files are evaluated once for each `modules`. */
function load(file, modules) {
  if (!modules.has(file)) {
    if (!compiled.has(file)) compiled.set(file, compile(file));
    const { evaluate, require } = compiled.get(file);
    const requireAnew = (id) => (id.startsWith('.') ? load(require.resolve(id), modules) : require(id));
    const module = { exports: {} };
    modules.set(file, module);
    const scope = [module.exports, Object.assign(requireAnew, require), module, file, dirname(file)];
    evaluate.apply(module.exports, scope);
  }
  return modules.get(file).exports;
}

function compile(filename) {
  const evaluate = compileFunction(readFileSync(filename, 'utf8'), SCOPE, { filename });
  return { evaluate, require: createRequire(filename) };
}

/** Gives a function that removes the listeners that are added from now on. */
function listenerRestorer(emitter) {
  const before = new Map(emitter.eventNames().map((name) => [name, emitter.listeners(name)]));
  return () => {
    for (const name of emitter.eventNames())
      for (const listener of emitter.listeners(name))
        if (!before.get(name)?.includes(listener)) emitter.off(name, listener);
  };
}

function hasOpenFile() {
  return readdirSync('/dev/fd').some((descriptor) => {
    try {
      return fstatSync(Number(descriptor)).isFile();
    } catch {
      // The listing's own descriptor is closed by now.
      return false;
    }
  });
}
