/** Words that the terminal and the reader share. */
import { oneLine } from '../base/text.ts';
import type { Hit, ThreadSummary } from './model.ts';

const PLACES: Partial<Record<Hit['foundIn'], string>> = {
  report: 'in a report',
  'sub-agent': "in a sub-agent's result",
  replaced: 'in a replaced answer',
  source: 'in a source',
  file: "in a file's name",
};

export const NEAR_NOTE = 'No thread has all these words. These come nearest.';

export function placeOf({ foundIn, file }: Hit): string | undefined {
  return file ? `in ${oneLine(file)}` : PLACES[foundIn];
}

/** What sets a thread apart from one that is archived and still on Perplexity; empty for such a one. */
export function absenceOf({ gone, folder }: ThreadSummary): string {
  if (folder) return gone ? `${gone} on Perplexity` : '';
  return gone ? `${gone} before it was fetched` : 'not fetched yet';
}
