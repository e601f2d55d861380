import { buffer as readAll } from 'node:stream/consumers';
import { UsageError } from '../../base/errors.ts';
import { decodeUserText } from '../../base/files.ts';
import { type AskRequest, askQuestion, type WaitOptions } from '../../jobs/asking/ask.ts';
import { checkQuestion } from '../../jobs/asking/query.ts';
import type { AskMode } from '../../perplexity/ask-modes.ts';
import { parseThreadReference } from '../../perplexity/urls.ts';
import { showAnswer } from '../answer-output.ts';
import type { Context } from '../context.ts';

interface Flags extends WaitOptions {
  mode: AskMode;
  models?: string[];
  space: string;
  continue?: string;
}

export async function run(context: Context, flags: Flags, prompt: string | undefined): Promise<void> {
  context.interruptionMessage = 'Interrupted. The question was not sent.';
  const request: AskRequest = {
    config: context.config,
    mode: flags.mode,
    models: flags.models,
    space: flags.space === 'home' ? undefined : flags.space,
    continues: flags.continue === undefined ? undefined : parseThreadReference(flags.continue),
    markRead: flags.markRead,
    export: flags.export,
    timeout: flags.timeout,
    question: prompt === undefined || prompt === '-' ? await readQuestion(context, prompt) : prompt,
  };
  checkQuestion(request);
  await showAnswer(context, flags, (job, onUpdate) => askQuestion(job, request, onUpdate));
}

async function readQuestion({ signal }: Context, prompt: '-' | undefined): Promise<string> {
  if (process.stdin.isTTY && !prompt)
    throw new UsageError('Give a question, as an argument or on standard input.');
  signal.addEventListener('abort', () => process.stdin.destroy());
  return decodeUserText(await readAll(process.stdin), 'The question on standard input').trimEnd();
}
