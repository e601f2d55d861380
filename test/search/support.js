import { expect } from 'vitest';
import { createWorld } from '../support/world.js';

/** A world whose archive holds these threads, each given as a spec or as the text of its one answer. */
export async function archiveOf(...specs) {
  const world = await createWorld();
  const threads = specs.map((spec, index) =>
    world.sim.library.add(typeof spec === 'string' ? saying(spec, { title: `Note ${index}` }) : spec),
  );
  const succeed = async (...args) => {
    const result = await world.export(...args);
    expect(result.code, result.stderr).toBe(0);
    return result;
  };
  const hits = async (...args) => (await succeed('search', '--json', ...args)).json.hits;
  const titles = async (...args) => (await hits(...args)).map(({ title }) => title);
  if (specs.length > 0) await succeed('batch');
  return { world, threads, succeed, hits, titles };
}

export function saying(answer, rest = {}) {
  return { ...rest, turns: [{ question: 'Well?', answer, sources: [] }] };
}
