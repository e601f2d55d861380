/** The closing lines that the commands which write threads have in common. */
import { count, oneLine } from '../base/text.ts';
import type { Failure } from '../jobs/job.ts';
import type { SurpriseCount, Tally } from '../jobs/tally.ts';

/** `3 new, 1 updated`: the figures that are not zero. */
export function figures(byLabel: Record<string, number>): string {
  const shown = Object.entries(byLabel).filter(([, amount]) => amount > 0);
  return shown.map(([label, amount]) => `${amount} ${label}`).join(', ') || 'none';
}

export function failureLines(failures: Failure[], remedy = 'Run the same command again to retry.'): string[] {
  if (failures.length === 0) return [];
  const named = ({ id, title }: Failure) => (title && title !== id ? `${oneLine(title)} (${id})` : id);
  return [
    `${count(failures.length, 'failure')}:`,
    ...failures.map((failure) => `  ${named(failure)}: ${failure.reason}`),
    remedy,
  ];
}

export function tallyJson({ failures: _, filesLost, keptEdits, ...counts }: Tally) {
  return { ...counts, files_lost: filesLost, kept_edits: keptEdits };
}

/** Everything in a tally beyond its thread counts. */
export function tallyLines({ files, filesLost, answering, keptEdits, surprises }: Tally): string[] {
  return [
    files + filesLost > 0 && `Files: ${figures({ saved: files, 'not obtainable': filesLost })}.`,
    answering > 0 && `${count(answering, 'thread')} still answering; the next sync fetches the rest.`,
    ...keptEdits.map((path) => `Your hand edit is kept as ${path}`),
    ...surprises.map(describeSurprise),
    surprises.length > 0 &&
      'The raw JSON has all of it. If answers are missing, Perplexity may have changed: run `pplx-export doctor`.',
  ].filter((line) => line !== false);
}

function describeSurprise({ kind, name, count: amount, example }: SurpriseCount): string {
  if (kind === 'no-answer')
    return `No answer found in ${count(amount, 'finished turn')}, for example in ${example}`;
  return `Unknown ${kind} ${oneLine(name)}, shown as it came: ${count(amount, 'time')}, for example in ${example}`;
}
