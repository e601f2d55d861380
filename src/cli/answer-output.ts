/** What `ask` and `wait` print: text for a terminal, and one JSON line for anything else. */
import { oneLine, printable } from '../base/text.ts';
import type { UpdateListener } from '../jobs/asking/inquiry.ts';
import { type AskResult, resultJson } from '../jobs/asking/result.ts';
import { AnswerView } from './answer-view.ts';
import type { Context } from './context.ts';

/** Scripts written for the Python tool read JSON without asking for it. */
export function useJsonWhenPiped({ flags }: Context): void {
  flags.json ||= !process.stdout.isTTY;
}

export async function showAnswer(
  context: Context,
  obtain: (onUpdate: UpdateListener) => Promise<AskResult>,
): Promise<void> {
  useJsonWhenPiped(context);
  const view = new AnswerView(context);
  const result = await obtain(view.update);
  view.end(result);
  context.print(resultJson(result), () => closingLines(result));
  context.conclude(result);
}

function closingLines({ report, sources, saved }: AskResult): string[] {
  const sourceLines = sources.map(({ n, name, url }) =>
    `  [${n}] ${oneLine(name)} ${oneLine(url, Infinity)}`.trimEnd(),
  );
  return [
    ...(report ? ['', printable(report)] : []),
    ...(sources.length > 0 ? ['', 'Sources:', ...sourceLines] : []),
    ...(saved ? ['', `Saved: ${saved.path}`] : []),
  ];
}
