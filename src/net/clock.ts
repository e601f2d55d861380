import type { Watcher } from '../base/events.ts';
import { SECOND } from '../base/time.ts';

const SHORTEST_TIMEOUT = 2 * SECOND;

export const HEARTBEAT_INTERVAL = 10 * SECOND;

/**
 * All waiting goes through a clock. Its `scale` divides the waits that the rules ask for; it is 1 unless
 * the service is a simulator.
 */
export class Clock {
  constructor(readonly scale = 1) {}

  now(): number {
    return Date.now();
  }

  /** Time since the machine started: the same in every process, and unmoved when the date is set. */
  monotonic(): number {
    return Number(process.hrtime.bigint()) / 1e6;
  }

  scaled(duration: number): number {
    return duration / this.scale;
  }

  scaledTimeout(duration: number): number {
    return Math.max(this.scaled(duration), Math.min(duration, SHORTEST_TIMEOUT));
  }

  /** Waits for at least `duration` of real time. */
  async sleep(duration: number, signal: AbortSignal): Promise<void> {
    const end = this.monotonic() + duration;
    // A timer can fire a little early, and a pause must not come out short.
    for (let left = duration; left > 0 && !signal.aborted; left = end - this.monotonic()) {
      await new Promise<void>((resolve) => {
        const wake = () => {
          clearTimeout(timer);
          signal.removeEventListener('abort', wake);
          resolve();
        };
        const timer = setTimeout(wake, Math.ceil(left));
        signal.addEventListener('abort', wake);
      });
    }
    signal.throwIfAborted();
  }
}

/** What any code needs in order to wait: a clock, a way to tell the user, and a way to be interrupted. */
export interface WaitContext extends Watcher {
  clock: Clock;
}
