import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { repositoryRoot } from '../support/samples.js';
import { createWorld } from '../support/world.js';

/** A world in whose folder `import 'pplx-export'` finds the built package. */
export async function worldWithPackage(options) {
  const world = await createWorld(options);
  mkdirSync(join(world.dir, 'node_modules'));
  symlinkSync(repositoryRoot, join(world.dir, 'node_modules/pplx-export'));
  return world;
}

export function startModule(world, source) {
  const child = spawn(process.execPath, ['--input-type=module', '-e', source], {
    cwd: world.dir,
    env: world.env,
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  onTestFinished(() => child.kill('SIGKILL'));
  const done = Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { child, done: done.then(([stdout, stderr, [code]]) => ({ stdout, stderr, code })) };
}

/**
 * Runs `body` in a process of its own, with `archive` open and the package as `library`, and gives what it returns.
 * `await test('name')` there waits for `steps.name` here. The process must end by itself, having printed nothing.
 */
export async function inProgram(world, body, steps = {}) {
  const { child, done } = startModule(
    world,
    `import * as library from 'pplx-export';
     import { once } from 'node:events';
     const [out, cookies] = ${JSON.stringify([world.out, world.cookies])};
     const archive = library.openArchive({ out, cookies });
     const test = (step) => process.send({ step }) && once(process, 'message');
     const failure = (call) => Promise.resolve().then(call).then(
       () => 'no error',
       (error) => ({ name: error.name, code: error.code, message: error.message, result: error.result }),
     );
     const result = await (async () => { ${body} })();
     await archive.close();
     process.send({ result }, () => process.disconnect());`,
  );
  let result;
  let problem;
  child.on('message', async (message) => {
    result = message.result;
    if (!message.step) return;
    await Promise.resolve()
      .then(steps[message.step])
      .catch((error) => {
        problem = error;
      });
    child.send({});
  });
  expect(await done).toEqual({ stdout: '', stderr: '', code: 0 });
  if (problem) throw problem;
  return result;
}
