import { Option } from 'commander';
import { DAY } from '../base/time.ts';
import { parseDate } from './flags.ts';

/** The service's times have microseconds. */
const MICROSECOND = 0.001;

export function untilOption(): Option {
  return new Option('--until <date>', 'only threads last updated on or before this date').argParser(
    parseUntil,
  );
}

/** A date without a time means the end of that day. */
export function parseUntil(text: string): number {
  return parseDate(text) + (/^\d{4}-\d\d-\d\d$/.test(text) ? DAY - MICROSECOND : 0);
}
