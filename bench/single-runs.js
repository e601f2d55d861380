// What does not depend on the archive's size: very long threads, and a sync at the real pace.
import { rmSync } from 'node:fs';
import { addLongThread } from './corpus.js';
import { programsOf } from './programs.js';

export async function benchLongThreads(world, table) {
  const run = programsOf(world);
  table.begin('One long thread');
  const shorter = new Map();
  for (const turns of [30, 300, 3000]) {
    rmSync(world.out, { recursive: true, force: true });
    const { uuid } = addLongThread(world.sim.library, turns);
    for (const args of [['export', uuid], ['re-render'], ['search', 'the'], ['show', uuid]]) {
      const result = await run.once(...args);
      const against = shorter.get(args[0]);
      table.row(`\`${args[0]}\`, ${turns} turns`, result, against && { against, limit: 12 });
      shorter.set(args[0], { name: `the same at ${turns}`, ms: result.ms });
    }
  }
}

export async function benchRealPace(world, table) {
  const modes = ['search', 'council', 'search', 'deep-research', 'search'];
  world.sim.library.addMany(modes.length, (index) => ({ mode: modes[index] }));
  world.sim.settings.latency = 200;
  table.begin('At the real pace');

  // A fixed delay, so that the required pauses are known.
  const result = await programsOf(world).once('sync', '--delay-min', '10', '--delay-max', '10');

  const requests = world.sim.requests();
  const seconds = requests.map(({ kind }, index) => {
    const earlier = requests.slice(0, index);
    if (index === 0 || earlier.at(-1).kind === 'probe') return 0;
    if (kind === 'thread' && earlier.some((request) => request.kind === 'thread')) return 10;
    return kind === 'blocks' ? 4 : 3;
  });
  const required = requests.reduce(
    (sum, { start, end }, index) => sum + seconds[index] * 1000 + end - start,
    0,
  );
  const against = { name: `pauses and replies (${(required / 1000).toFixed(1)} s)`, ms: required };
  table.row(`\`sync\` of ${modes.length} threads`, result, { against, limit: 1.02 + 2000 / required });
}
