import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { madeSample } from '../support/samples.js';
import { createWorld } from '../support/world.js';
import { offline, online } from './support.js';

const PRELOAD = fileURLToPath(new URL('../sync/kill-at-write.cjs', import.meta.url));
/** Without the records that hold the time of the run, and a kill's leftovers. */
const RESULT = { only: /^(?:index\/library_\w+\.json|(?!index\/|.*\.(?:tmp|json|corrupt-\d+)$).*)$/ };

/** Each leaves work for its command in a synced archive. */
const WORK = {
  spaces: (world) => rmSync(join(world.out, 'spaces'), { recursive: true }),
  relations: () => {},
  'search-mode-backfill --offline': () => {},
  'sync-space': (world, thread) => {
    thread.moveTo(world.sim.library.addSpace({ title: 'Sea' }));
    return online(world, 'index --full');
  },
  'assets-backfill': async (world) => {
    const made = world.sim.library.load(madeSample('computer'))[0];
    await online(world, 'sync');
    rmSync(join(world.folderOf(made), 'assets'), { recursive: true });
  },
  'verify --repair': (world, thread) => {
    const folder = world.folderOf(thread);
    rmSync(join(folder, 'sources.md'));
    writeFileSync(join(folder, 'conversation.md'), world.read(thread).replace('# ', '# My '));
    writeFileSync(join(folder, 'assets/assets_manifest.json'), '[');
    writeFileSync(join(folder, 'thread.json'), '{');
  },
};

test.each(Object.entries(WORK))(
  '%s, killed before any one of its writes, ends as if it had not been (C1)',
  async (command, leaveWork) => {
    const world = await createWorld();
    const thread = world.sim.library.add({ mode: 'computer', space: 'Tea', files: ['plan.txt'] });
    await online(world, 'sync');
    await leaveWork(world, thread);
    const start = join(world.dir, 'start');
    cpSync(world.out, start, { recursive: true });
    const before = world.snapshot(RESULT);
    await offline(world, command);
    const undisturbed = world.snapshot(RESULT);
    expect(undisturbed).not.toEqual(before);

    for (let write = 1; ; write++) {
      rmSync(world.out, { recursive: true });
      cpSync(start, world.out, { recursive: true });
      const env = {
        NODE_OPTIONS: `--require "${PRELOAD}"`,
        KILL_AT_WRITE: String(write),
        KILL_UNDER: world.out,
      };
      const { signal } = await world.run([...command.split(' '), '--out', world.out], { env });
      if (!signal) return expect(write).toBeGreaterThan(1);
      await offline(world, command);
      expect(world.snapshot(RESULT), `killed before write ${write}`).toEqual(undisturbed);
      await offline(world, 'verify');
    }
  },
  120_000,
);
