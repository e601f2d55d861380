/** What `status`, `sync`, `batch` and `verify` say about gaps. */
import { formatAmount, oneLine } from '../base/text.ts';
import type { Gap } from '../jobs/report/gap.ts';
import type { VerdictScope } from '../jobs/report/wording.ts';
import { gapSubject, gapVerdict, groupGaps } from '../jobs/report/wording.ts';

const EXAMPLES = 5;

/** `all` names every gap, `final` all that cannot be closed and a few of the rest, and `none` only counts them. */
export function gapLines(
  gaps: Gap[],
  named: 'all' | 'final' | 'few' | 'none',
  scope: VerdictScope,
): string[] {
  const lines = groupGaps(gaps).flatMap(({ heading, remedy, final, gaps: members }) => {
    const most =
      named === 'none' ? 0 : named === 'all' || (named === 'final' && final) ? members.length : EXAMPLES;
    const rest = members.length - most;
    return [
      `${final ? 'Cannot be had' : 'Missing'}: ${heading}.${remedy ? ` ${remedy}` : ''}`,
      ...members.slice(0, most).map((gap) => `  ${gapSubject(gap)}: ${oneLine(gap.reason, Infinity)}`),
      ...(most > 0 && rest > 0 ? [`  and ${formatAmount(rest)} more; add -v to see all`] : []),
    ];
  });
  const pointer = named === 'none' && gaps.length > 0 ? ' `pplx-export status` names them.' : '';
  return [...lines, gapVerdict(gaps, scope) + pointer];
}
