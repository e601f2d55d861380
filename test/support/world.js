import { onTestFinished } from 'vitest';
import { openWorld } from './open-world.js';

/** A world that is closed when the running test ends. See test/README.md. */
export async function createWorld(options) {
  const world = await openWorld(options);
  onTestFinished(() => world.close());
  return world;
}
