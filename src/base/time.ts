const MICROSECOND = 0.001;
export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(\.\d+)?)? ?(Z|UTC|[+-]\d\d:?\d\d)?$/;

/**
 * Milliseconds since 1970, microseconds kept as a fraction, for each form of time that the service and
 * the Python tool write. A time without a zone is UTC, where `new Date()` would take it as local.
 */
export function parseInstant(text: unknown): number | undefined {
  const match = typeof text === 'string' ? TIME.exec(text) : null;
  if (!match) return undefined;
  const [, date, minutes = '00:00', seconds = ':00', fraction = '0', zone = 'Z'] = match;
  const whole = Date.parse(`${date}T${minutes}${seconds}${zone === 'UTC' ? 'Z' : zone}`);
  return Number.isNaN(whole) ? undefined : whole + Math.round(Number(fraction) * 1e6) / 1000;
}

export const DATE_ADVICE = 'Give a date like 2026-05-01, or a number of days like 30d.';

/** A date or time (UTC unless it names a zone), or a number of days back such as `30d`. */
export function parseSince(text: string): number | undefined {
  const days = /^(\d+)d$/.exec(text)?.[1];
  if (days) return Date.now() - Number(days) * DAY;
  // `Date.parse` takes 31 February for 3 March.
  const date = text.slice(0, 10);
  return formatInstant(parseInstant(date) ?? 0).startsWith(date) ? parseInstant(text) : undefined;
}

/** The same, but a date without a time means the end of that day. */
export function parseUntil(text: string): number | undefined {
  const instant = parseSince(text);
  return instant !== undefined && /^\d{4}-\d\d-\d\d$/.test(text) ? instant + DAY - MICROSECOND : instant;
}

/** `2026-07-30T08:00:24Z`, the form of the archive's own times. */
export function formatInstant(instant: number): string {
  return `${new Date(instant).toISOString().slice(0, 19)}Z`;
}

/** Now, to the millisecond, for records that are put in order by it. */
export function timestamp(): string {
  return new Date(Date.now()).toISOString();
}

/** `2026-07-30 10:00` on the user's clock, for messages. Never for archived files. */
export function formatLocal(instant: number): string {
  const offset = new Date(instant).getTimezoneOffset() * MINUTE;
  return new Date(instant - offset).toISOString().slice(0, 16).replace('T', ' ');
}

/** `45 s`, `12 min`, `4 h 30 min` or `3 days`. */
export function formatDuration(duration: number): string {
  if (duration < 100 * SECOND) return `${Math.round(duration / SECOND)} s`;
  const minutes = Math.round(duration / MINUTE);
  if (minutes < 60) return `${minutes} min`;
  if (duration < 2 * DAY) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${Math.round(duration / DAY)} days`;
}

/** Lets a signal in between the steps of work that never waits, and ends that work if one came. */
export async function yieldToEventLoop(signal: AbortSignal): Promise<void> {
  await new Promise((resume) => setImmediate(resume));
  signal.throwIfAborted();
}
