import { formatDuration, MINUTE, SECOND } from '../base/time.ts';
import type { Clock } from './clock.ts';
import { SilenceError, TransientError } from './errors.ts';
import { SILENCE_TIMEOUT } from './rules.ts';

const HEAD_START = 2 * MINUTE;
const LEAST_BYTES_PER_SECOND = 5000;

/**
 * The body, failing once it has fallen behind the least average rate or has taken longer than `longest`.
 * It is judged as each piece comes; when none does, the watchdog ends it.
 */
export async function* withinTime(
  body: AsyncIterable<Uint8Array>,
  clock: Clock,
  longest = Number.POSITIVE_INFINITY,
): AsyncGenerator<Uint8Array> {
  // Scaled as the time-out for silence is, so that the two keep their order.
  const scale = SILENCE_TIMEOUT / clock.scaledTimeout(SILENCE_TIMEOUT);
  const start = clock.monotonic();
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    const allowed = Math.min(HEAD_START + (size / LEAST_BYTES_PER_SECOND) * SECOND, longest);
    if ((clock.monotonic() - start) * scale > allowed)
      throw new TransientError(`timed out: the reply was still arriving after ${formatDuration(allowed)}`);
    yield chunk;
  }
}

/** A stream's groups of events, failing when only empty ones have come for `timeout`: keep-alives are no headway. */
export async function* whileMakingHeadway<Event>(
  groups: AsyncIterable<Event[]>,
  clock: Clock,
  timeout: number,
): AsyncGenerator<Event[]> {
  let headwayAt = clock.monotonic();
  for await (const group of groups) {
    if (group.length > 0) headwayAt = clock.monotonic();
    else if (clock.monotonic() - headwayAt > clock.scaledTimeout(timeout))
      throw new SilenceError(`timed out after ${formatDuration(timeout)} without an event`);
    yield group;
  }
}
