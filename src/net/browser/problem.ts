import { describeError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';

/** The lines after the first are a log of calls, which may hold request headers. */
export function browserProblem(error: unknown): string {
  return oneLine(describeError(error).split('\n')[0] ?? '', 200);
}
