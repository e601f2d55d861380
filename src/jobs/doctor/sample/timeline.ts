/** Invented times for a sample. They keep the order of the real ones, and neither their dates nor long gaps. */
import { MINUTE, parseInstant } from '../../../base/time.ts';
import { fromEpoch } from '../../../thread/raw/values.ts';
import { NOTICE_WINDOW } from '../../../thread/work/background.ts';

const MICROSECONDS_PER_MS = 1000;
const START = Date.UTC(2020, 0);
const EPOCH_KEY = /_(?:us|at)$/;
const ZONE = /(?:Z|UTC|[+-]\d\d:?\d\d)$/;

/** Moves the times that it was made with. Any other becomes the first, and is noted in `seen`. */
export class Timeline {
  readonly seen = new Set<number>();
  readonly #moved = new Map<number, number>();

  constructor(instants: Iterable<number> = []) {
    let [previous, invented] = [Number.NEGATIVE_INFINITY, START];
    for (const instant of [...instants].sort((left, right) => left - right)) {
      // Short gaps stay, because a sub-agent's run is matched to its turn by them.
      invented += instant - previous <= NOTICE_WINDOW ? instant - previous : MINUTE;
      this.#moved.set(instant, invented);
      previous = instant;
    }
  }

  /** The invented time in the form of `value`; undefined when that is no time. */
  replace(key: string, value: string | number): string | number | undefined {
    const written = String(value).includes(':') ? parseInstant(value) : undefined;
    if (written !== undefined) return writeLike(String(value), this.#move(written));
    const counted = EPOCH_KEY.test(key) ? fromEpoch(value) : undefined;
    if (counted === undefined) return undefined;
    const unitsPerMs = Number(value) / counted;
    const amount = Math.round(this.#move(counted) * 10 ** Math.round(Math.log10(unitsPerMs)));
    return typeof value === 'string' ? String(amount) : amount;
  }

  #move(instant: number): number {
    this.seen.add(instant);
    return this.#moved.get(instant) ?? START;
  }
}

/** With a zone if the original has one, but always UTC: a zone tells where the user lives. */
function writeLike(original: string, instant: number): string {
  const microseconds = Math.round(instant * MICROSECONDS_PER_MS);
  const toTheMs = new Date(Math.floor(microseconds / MICROSECONDS_PER_MS)).toISOString().slice(0, -1);
  const zone = ZONE.exec(original)?.[0].replace(/\d/g, '0').replace('-', '+') ?? '';
  return `${toTheMs}${String(microseconds % MICROSECONDS_PER_MS).padStart(3, '0')}${zone}`;
}
