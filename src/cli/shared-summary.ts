/** What `sync` and `status` say about the threads of other members that are not archived. */
import { count, formatAmount, oneLine } from '../base/text.ts';
import type { SharedThread } from '../jobs/report/shared-threads.ts';

const NAMED_AT_FIRST = 3;

export function sharedLines(threads: SharedThread[], { all = false } = {}): string[] {
  if (threads.length === 0) return [];
  const named = all ? threads : threads.slice(0, NAMED_AT_FIRST);
  const others = threads.length - named.length;
  return [
    `Not archived: ${count(threads.length, 'thread')} by other members of your spaces. \`pplx-export sync --include-shared\` adds them.`,
    ...named.map(
      ({ title, author, space }) => `  ${oneLine(title)} (${oneLine(author)}, in ${oneLine(space)})`,
    ),
    ...(others > 0 ? [`  and ${formatAmount(others)} more, which \`pplx-export status -v\` names`] : []),
  ];
}
