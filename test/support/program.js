import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { repositoryRoot } from './samples.js';

export const scriptOf = (program) => join(repositoryRoot, 'dist', `${program}.js`);

/** Starts a built program. `output` grows as it runs, and `done` never rejects for an exit code. */
export function startProgram(program, args, { cwd, env, input, under = [] }) {
  const [command, ...words] = [...under, process.execPath, scriptOf(program), ...args];
  const child = spawn(command, words, { cwd, env });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  // A program may exit without reading its input.
  child.stdin.on('error', () => {});
  if (input !== null) child.stdin.end(input);
  const done = once(child, 'close').then(([code, signal]) => ({
    code,
    signal,
    ...output,
    json: parseJson(output.stdout),
  }));

  /** Resolves once the program has printed a match, and rejects if it ends first. */
  const printed = (pattern) =>
    new Promise((resolve, reject) => {
      const check = () => (pattern.test(output.stdout) || pattern.test(output.stderr)) && resolve();
      child.stdout.on('data', check);
      child.stderr.on('data', check);
      check();
      done.then(() => reject(new Error(`${program} ended without printing ${pattern}:\n${output.stderr}`)));
    });
  return { child, done, output, printed };
}

export function parseJson(stdout) {
  try {
    return JSON.parse(stdout);
  } catch {
    return undefined;
  }
}
