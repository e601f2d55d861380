import { readFileSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const MEMORY_FOLDER = '/dev/shm';
const ROOM_NEEDED = 2e9;

/** The programs sync every write, which is slow on a disk. A container's folder is often small, or runs no scripts. */
function canUseMemoryFolder() {
  if (process.platform !== 'linux' || process.env.TMPDIR) return false;
  const mounts = readFileSync('/proc/mounts', 'utf8').split('\n');
  const mount = mounts.findLast((line) => line.includes(` ${MEMORY_FOLDER} `));
  if (!mount?.includes(' rw,') || mount.includes('noexec')) return false;
  const { bavail, bsize } = statfsSync(MEMORY_FOLDER);
  return bavail * bsize >= ROOM_NEEDED;
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    env: {
      // Code that runs inside a test's own process must not touch the developer's state folder.
      XDG_STATE_HOME: join(tmpdir(), 'pplx-test-state'),
      ...(canUseMemoryFolder() && { TMPDIR: MEMORY_FOLDER }),
    },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Tests spend about half their time in the programs' pauses, so four keep two cores busy.
    maxWorkers: 4,
  },
});
