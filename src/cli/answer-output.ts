/** What `ask` and `wait` print: text for a terminal, and one JSON line for anything else. */
import { UsageError } from '../base/errors.ts';
import { oneLine, printable } from '../base/text.ts';
import type { UpdateListener } from '../jobs/asking/inquiry.ts';
import { type AskResult, resultJson } from '../jobs/asking/result.ts';
import { AnswerView } from './answer-view.ts';
import type { Context } from './context.ts';

export interface AnswerFormat {
  format?: 'text' | 'json';
}

/** `live` shows the answer as it is written. `text` prints it once it is whole, so a script never gets a part. */
type Format = 'live' | 'text' | 'json';

export function chooseFormat(context: Context, { format }: AnswerFormat): Format {
  const { flags } = context;
  if (format === 'text' && flags.json) throw new UsageError('Give --format text or --json, not both.');
  if (format) flags.json = format === 'json';
  else useJsonWhenPiped(context);
  return flags.json ? 'json' : (format ?? 'live');
}

/** Scripts written for the Python tool read JSON without asking for it. */
export function useJsonWhenPiped({ flags }: Context): void {
  flags.json ||= !process.stdout.isTTY;
}

export async function showAnswer(
  context: Context,
  format: Format,
  obtain: (onUpdate: UpdateListener) => Promise<AskResult>,
): Promise<void> {
  const view = new AnswerView(context, format === 'live');
  const result = await obtain(view.update);
  view.end(result);
  context.print(resultJson(result), () =>
    format === 'text'
      ? [result.answer && printable(result.answer), ...closingLines(result)]
      : [...closingLines(result), result.saved && `\nSaved: ${result.saved.path}`],
  );
  context.conclude(result);
}

function closingLines({ report, sources }: AskResult): string[] {
  const sourceLines = sources.map(({ n, name, url }) =>
    `  [${n}] ${oneLine(name)} ${oneLine(url, Infinity)}`.trimEnd(),
  );
  return [
    ...(report ? ['', printable(report)] : []),
    ...(sources.length > 0 ? ['', 'Sources:', ...sourceLines] : []),
  ];
}
