/** What `sync` and `sync-deleted` say about the threads that have left the library. */
import { oneLine } from '../base/text.ts';
import { deletionCounts } from '../core/json.ts';
import type { CheckedCandidate } from '../jobs/sync/deletions.ts';
import type { Line } from './context.ts';
import { figures, remainingLine } from './summary.ts';

export function deletionLines(checked: CheckedCandidate[], remaining: number): Line[] {
  const { deleted, expired, present } = deletionCounts(checked);
  const gone = checked.filter(({ verdict }) => verdict !== 'present');
  return [
    `Threads that left the library: ${figures({ deleted, expired, 'still there': present })}.`,
    ...gone.map(({ verdict, title, uuid }) => `  ${verdict}: ${oneLine(title)} (${uuid})`),
    gone.length > 0 && 'They are marked as gone, and their files stay.',
    remainingLine(remaining, 'check'),
  ];
}
