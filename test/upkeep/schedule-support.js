import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { createWorld } from '../support/world.js';

const AS_PLATFORM = join(import.meta.dirname, 'as-platform.cjs');
const AWKWARD = `it's 100% "$mine" & <茶>`;

/**
 * A world in an awkward folder, with each account signed in. Its PATH holds only stand-ins, so that no test can
 * reach the machine's own scheduler or desktop. `programs` gives the shell code of each, by its name.
 */
export async function machineWith(programs, { platform, ...options } = {}) {
  const world = await createWorld(options);
  const [home, bin] = [join(world.dir, AWKWARD), join(world.dir, 'bin')];
  for (const name of Object.keys(world.env))
    world.env[name] = world.env[name].replace(world.home, () => home);
  const configFile = world.configFile.replace(world.home, () => home);
  Object.assign(world, { home, configFile, out: join(home, 'my archive') });
  world.env.PATH = bin;
  if (platform)
    Object.assign(world.env, {
      NODE_OPTIONS: `--require ${JSON.stringify(AS_PLATFORM)}`,
      AS_PLATFORM: platform,
    });

  world.standIn = (name, code = '') => {
    const record = `printf '%s\\0' "$@" >> "$0.calls"; printf '\\1' >> "$0.calls"`;
    chmodSync(world.write(join(bin, name), `#!/bin/sh\n${record}\n${code}\n`), 0o755);
  };
  /** The arguments of each call so far. */
  world.calls = (name) => {
    const path = join(bin, `${name}.calls`);
    const calls = existsSync(path) ? readFileSync(path, 'utf8').split('\0\x01').slice(0, -1) : [];
    return calls.map((call) => call.split('\0'));
  };
  for (const [name, code] of Object.entries(programs)) world.standIn(name, code);
  for (const { name } of world.sim.logins.accounts) await signIn(world, name);
  return world;
}

export async function signIn(world, name) {
  const cookies = world.writeCookies(world.sim.logins.signIn(name), `${name}.txt`);
  const { code, stderr } = await world.run(['login', '--cookies', cookies]);
  expect(code, stderr).toBe(0);
}

/** Vixie cron ends the command at a bare `%`, and unescapes `\%` and `\\`. */
export function asCronReads(command) {
  return /^(?:\\.|[^%])*/s
    .exec(command)[0]
    .replace(/\\(.)/gs, (pair, next) => ('%\\'.includes(next) ? next : pair));
}
