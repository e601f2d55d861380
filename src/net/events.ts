import type { Clock } from './clock.ts';

/** What the network layer tells the user. Durations are those of the rules, before any time scale. */
export type NetEvent =
  /** An ordinary pause before a request. */
  | { type: 'pause'; duration: number }
  | { type: 'backoff'; cause: string; duration: number }
  | { type: 'countdown'; left: number }
  /** Another command has the turn, or is ahead in line for it. */
  | { type: 'queued'; behind: string }
  | { type: 'requesting' }
  | { type: 'silence'; waitingFor: string; duration: number }
  | { type: 'notice'; level: 'info' | 'warning'; text: string }
  /** For `-v` and the log file. Never holds a cookie, token or URL signature. */
  | { type: 'trace'; text: string };

export type NetReporter = (event: NetEvent) => void;

/** What any code needs in order to wait: a clock, a way to tell the user, and a way to be interrupted. */
export interface WaitContext {
  clock: Clock;
  report: NetReporter;
  signal: AbortSignal;
}
