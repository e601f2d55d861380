import { buffer as readAll } from 'node:stream/consumers';
import { UsageError } from '../../base/errors.ts';
import { decodeUserText } from '../../base/files.ts';
import type { AskRequest } from '../../jobs/asking/ask.ts';
import { showAnswer } from '../answer-output.ts';
import type { Context } from '../context.ts';

export async function run(context: Context, flags: AskRequest, prompt: string | undefined): Promise<void> {
  context.interruptionMessage = 'Interrupted. The question was not sent.';
  const question = prompt === undefined || prompt === '-' ? await readQuestion(context, prompt) : prompt;
  await showAnswer(context, (onUpdate) => context.archive.ask({ ...flags, question }, onUpdate));
}

async function readQuestion({ signal }: Context, prompt: '-' | undefined): Promise<string> {
  if (process.stdin.isTTY && !prompt)
    throw new UsageError('Give a question, as an argument or on standard input.');
  signal.addEventListener('abort', () => process.stdin.destroy());
  return decodeUserText(await readAll(process.stdin), 'The question on standard input').trimEnd();
}
