/** A thread that is gone cannot be fetched again, so what is left of its raw files must do for lost Markdown. */
import { parseThread } from '../../thread/parse.ts';
import { storedThread } from '../folder/stored-thread.ts';
import { goneMark, readThreadRecord } from '../folder/thread-record.ts';
import { readNewestIntactRaw, unlessDamaged } from '../raw/thread-replies.ts';
import type { Difference } from './generated-files.ts';
import { markdownDifferences } from './thread-markdown.ts';

/** Only files that are missing or cut short: an intact one may say more than the raw files still do. */
export function salvageableMarkdown(folder: string): Difference[] {
  const record = readThreadRecord(folder);
  const raw = record && goneMark(record) && record.markdown_revision > 0 && readNewestIntactRaw(folder);
  if (!raw) return [];
  const stored = storedThread(folder, record, parseThread(raw, { url: record.url }));
  const differences = unlessDamaged(() => markdownDifferences(stored)) ?? [];
  return differences.filter(({ found }) => found === 'missing' || found === 'unsealed');
}
