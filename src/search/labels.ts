/** Words that the terminal and the reader share. */
import type { Hit, ThreadSummary } from './model.ts';

export const PLACES: Partial<Record<Hit['foundIn'], string>> = {
  report: 'in a report',
  'sub-agent': "in a sub-agent's result",
  replaced: 'in a replaced answer',
  source: "in a source's title",
};

/** For a thread that has no folder. */
export function absenceOf({ gone }: ThreadSummary): string {
  return gone ? `${gone} before it was fetched` : 'not fetched yet';
}
