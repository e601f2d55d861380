/** The arguments that `search_archive` and `list_threads` share. */
import * as z from 'zod';
import { describeError } from '../base/errors.ts';
import { parseDate } from '../cli/flags.ts';
import { parseUntil } from '../cli/until-flag.ts';
import { MODES } from '../thread/model.ts';

const MOST_RESULTS = 100;

export function filterArguments(defaultLimit: number) {
  return {
    mode: z.enum(MODES).optional(),
    space: z.string().optional().describe("A space's title, slug or UUID"),
    account: z.string().optional().describe("An account's name"),
    since: date(parseDate).optional().describe('Last updated on or after 2026-05-01, or within 30d'),
    until: date(parseUntil).optional().describe('Last updated on or before this date'),
    limit: z.int().min(1).max(MOST_RESULTS).default(defaultLimit),
    offset: z.int().min(0).default(0).describe('Results to skip: the next_offset of the call before'),
  };
}

function date(parse: (text: string) => number) {
  return z.string().transform((text, context) => {
    try {
      return parse(text);
    } catch (error) {
      context.addIssue(describeError(error));
      return z.NEVER;
    }
  });
}
