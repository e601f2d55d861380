import type { Clock } from './clock.ts';
import type { NetReporter } from './events.ts';

/** What everything that waits is given. */
export interface Surroundings {
  clock: Clock;
  report: NetReporter;
  /** Aborted when the user interrupts. */
  signal: AbortSignal;
}
