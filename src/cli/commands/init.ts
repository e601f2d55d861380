import { initialize } from '../../jobs/set-up/init.ts';
import type { Context } from '../context.ts';
import { failureLines } from '../summary.ts';

interface Flags {
  force?: boolean;
  botTitle: string;
  createBotSpace?: string | true;
}

export async function run(
  context: Context,
  { force = false, botTitle, createBotSpace }: Flags,
): Promise<void> {
  const order = {
    force,
    botTitle: (typeof createBotSpace === 'string' && createBotSpace) || botTitle,
    createBotSpace: createBotSpace !== undefined,
  };
  const result = await initialize(context.archive.sessionOptions(), order);
  for (const line of failureLines(
    result.failures,
    'The accounts are saved. Run again with --force for the rest.',
  ))
    context.progress.say(line, 'WARNING');
  const json = {
    config: context.archive.config.path,
    accounts: result.accounts,
    default_account: result.defaultAccount,
    bot_space_uuid: result.botSpace?.uuid ?? '',
    bot_space_slug: result.botSpace?.slug ?? '',
  };
  // JSON with or without the flag, as scripts written for the Python tool expect.
  context.print(json, () => [JSON.stringify(json)]);
  context.conclude(result);
}
