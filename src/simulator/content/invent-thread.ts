import { MINUTE, parseInstant } from '../../base/time.ts';
import { seededUuid, slugOf } from './ids.ts';
import { inventTurn } from './invent-turn.ts';
import type { ThreadSpec, TurnSpec } from './specs.ts';
import { inventToken, SimulatedThread } from './thread.ts';

export const FIRST_TIME = Date.UTC(2026, 0, 1);

export function inventThread(spec: ThreadSpec = {}): SimulatedThread {
  const { seed = spec.title ?? 1, mode = 'search', turns = 1, files } = spec;
  const turnSpecs = typeof turns === 'number' ? Array.from({ length: turns }, (): TurnSpec => ({})) : turns;
  const uuid = spec.uuid ?? seededUuid(`thread ${seed}`);
  const title = spec.title ?? turnSpecs[0]?.question ?? `Thread ${seed}`;
  const time = typeof spec.time === 'number' ? spec.time : (parseInstant(spec.time) ?? FIRST_TIME);
  return new SimulatedThread({
    uuid,
    slug: spec.wordySlug ? slugOf(title, uuid) : uuid,
    contextUuid: seededUuid(`${uuid} context`),
    token: inventToken(uuid),
    title,
    mode,
    time,
    turns: turnSpecs.map((turn, index) => {
      const id = index === 0 ? uuid : seededUuid(`${uuid} turn ${index}`);
      const askedAt = time - (turnSpecs.length - 1 - index) * MINUTE;
      const question = turn.question ?? `Question ${index + 1} of ${title}`;
      return inventTurn(id, askedAt, mode, { ...(index === 0 && { files }), ...turn, question });
    }),
  });
}
