import { formatDuration, MINUTE, SECOND } from '../base/time.ts';
import type { Clock } from './clock.ts';
import { SilenceError, TransientError } from './errors.ts';
import { SILENCE_TIMEOUT } from './rules.ts';

const GRACE_PERIOD = 2 * MINUTE;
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
    const allowed = Math.min(GRACE_PERIOD + (size / LEAST_BYTES_PER_SECOND) * SECOND, longest);
    if ((clock.monotonic() - start) * scale > allowed)
      throw new TransientError(`timed out: the reply was still arriving after ${formatDuration(allowed)}`);
    yield chunk;
  }
}

/** A stream's groups of events, failing when only keep-alives have come for `timeout`. */
export async function* whileEventsArrive<Event>(
  groups: AsyncIterable<Event[]>,
  clock: Clock,
  timeout: number,
): AsyncGenerator<Event[]> {
  let lastEventAt = clock.monotonic();
  for await (const group of groups) {
    if (group.length > 0) lastEventAt = clock.monotonic();
    else if (clock.monotonic() - lastEventAt > clock.scaledTimeout(timeout))
      throw new SilenceError(`timed out after ${formatDuration(timeout)} without an event`);
    yield group;
  }
}
