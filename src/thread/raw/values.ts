/** Readers for the loosely typed values that recur throughout a reply. */
import { asArray, asString, isObject, type JsonObject, nestsTooDeeply } from '../../base/json.ts';
import type { Item } from '../model.ts';
import { redacted } from '../redact.ts';

export function isBlank(text: string): boolean {
  return !/\S/.test(text);
}

export function asStrings(value: unknown): string[] {
  return asArray(value).map(asString).filter(Boolean);
}

/** A streamed text, which may be there whole, in chunks or both. */
export function textOrChunks(text: unknown, chunks: unknown): string {
  const whole = asString(text);
  return isBlank(whole) ? asStrings(chunks).join('') : whole;
}

/** An id that the service writes as a string in one place and as a number in another. */
export function asId(value: unknown): string {
  return typeof value === 'number' ? String(value) : asString(value);
}

const YEAR_3000 = Date.UTC(3000, 0);

/** Milliseconds from a count since 1970, which comes in seconds or microseconds and sometimes in a string. */
export function fromEpoch(value: unknown): number | undefined {
  const amount = Number(asId(value));
  if (!(amount > 0)) return undefined;
  return [amount * 1000, amount, amount / 1000].find((instant) => instant < YEAR_3000);
}

/** Oldest first. Ties keep their order, and a value without a time stays behind the one before it. */
export function inTimeOrder<T>(values: T[], timeOf: (value: T) => number | undefined): T[] {
  let time = 0;
  const timed = values.map((value) => {
    time = timeOf(value) ?? time;
    return { value, time };
  });
  return timed.sort((left, right) => left.time - right.time).map(({ value }) => value);
}

export function unique<T>(values: T[]): T[] {
  return values.length < 2 ? values : [...new Set(values)];
}

/** Any value as text that is fit to show: no token, signature or member's address. */
export function displayJson(value: unknown): string {
  if (nestsTooDeeply(value)) return '(nested too deeply to show; see the raw reply)';
  const text = typeof value === 'string' ? value : (JSON.stringify(value, omitNoise, 2) ?? '');
  return redacted(text);
}

function omitNoise(this: JsonObject, key: string, value: unknown): unknown {
  const isMembersAddress = key === 'email' && ('username' in this || 'permission' in this);
  return isMembersAddress || (value === null && isObject(this)) ? undefined : value;
}

export function unknownItem(what: 'step' | 'block' | 'item', name: unknown, value: unknown): Item {
  return { kind: 'unknown', what, name: asString(name) || 'unnamed', json: displayJson(value) };
}
