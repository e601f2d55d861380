import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { expandHome } from '../../base/user-folders.ts';
import { warn } from '../../jobs/job.ts';
import { schedule } from '../../jobs/schedule/schedule.ts';
import type { Context } from '../context.ts';

export async function run(context: Context): Promise<void> {
  const windows = process.platform === 'win32';
  const result = await context.archive.online((job) => {
    const { key } = job.session.account;
    if ((context.flags.transport ?? job.config().accounts.get(key)?.transport) === 'tab')
      warn(job, 'With the transport tab, a run fails unless you are there to press Allow in your browser.');
    const options = { words: batchCommand(context, key), position: positionOf(context, key) };
    return schedule(job, { ...options, environment: process.env, windows });
  });
  context.print(result, () => [
    `The next run for ${result.account} will fetch ${result.new} new, ${result.updated} updated.`,
    windows ? 'Run this in a Command Prompt:' : 'Add this line with `crontab -e`:',
    '',
    result.line,
    '',
    `It is saved in ${result.snippet}, and its runs are logged to ${result.log}`,
  ]);
}

function batchCommand({ archive: { root, config }, flags }: Context, account: string): string[] {
  const values = {
    // A config that names accounts refuses any other name.
    '--account': (config.accounts.size === 0 || config.accounts.has(account)) && account,
    '--out': root,
    '--config': config.chosen && config.path,
    // Cookies from standard input cannot be read again, and are the saved login by now.
    '--cookies': flags.cookies && flags.cookies !== '-' && resolve(expandHome(flags.cookies)),
    '--cookies-from': flags.cookiesFrom,
    '--transport': flags.transport,
  };
  const given = Object.entries(values).flatMap(([flag, value]) => (value ? [flag, value] : []));
  return [process.execPath, realpathSync(process.argv[1] ?? ''), 'batch', ...given];
}

function positionOf({ archive: { config } }: Context, account: string): number {
  const names = new Set([config.defaultAccount ?? [], [...config.accounts.keys()]].flat());
  return Math.max(0, [...names].indexOf(account));
}
