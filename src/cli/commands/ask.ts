import { UsageError } from '../../base/errors.ts';
import type { AskRequest } from '../../jobs/asking/ask.ts';
import { type AnswerFormat, chooseFormat, showAnswer } from '../answer-output.ts';
import type { Context } from '../context.ts';
import { inputArrives, readPipedText } from '../piped-text.ts';

export async function run(
  context: Context,
  flags: AskRequest & AnswerFormat,
  prompt: string | undefined,
  dash: string | undefined,
): Promise<void> {
  context.interruptionMessage = 'Interrupted. The question was not sent.';
  if (dash !== undefined && ![prompt, dash].includes('-'))
    throw new UsageError('Put the question in quotes, so that it is one argument.');
  const format = chooseFormat(context, flags);
  const typed = prompt === '-' ? dash : prompt;
  const isAskedFor = [prompt, dash].includes('-');
  const piped = await readInput(context, { typed, isAskedFor });
  if (isAskedFor && !piped) throw new UsageError('Standard input is empty, so the question was not sent.');
  const question = [typed, piped].filter(Boolean).join('\n\n');
  await showAnswer(context, format, (onUpdate) => context.archive.ask({ ...flags, question }, onUpdate));
}

async function readInput(
  { signal, flags, progress }: Context,
  { typed, isAskedFor }: { typed: string | undefined; isAskedFor: boolean },
): Promise<string> {
  const isNeeded = isAskedFor || typed === undefined;
  if (flags.cookies === '-') {
    if (isNeeded) throw new UsageError('Standard input cannot hold both the cookies and the question.');
    return '';
  }
  if (process.stdin.isTTY && !isAskedFor) {
    if (isNeeded) throw new UsageError('Give a question, as an argument or on standard input.');
    return '';
  }
  if (await inputArrives(signal)) return readPipedText(signal);
  if (isNeeded) {
    progress.say('Waiting for the text on standard input');
    return readPipedText(signal);
  }
  process.stdin.destroy();
  progress.say(
    'Nothing came on standard input, so the question goes alone. To wait for it, add -.',
    'WARNING',
  );
  return '';
}
