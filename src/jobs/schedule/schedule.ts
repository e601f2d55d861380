/** Writes the line that runs a nightly `sync` exactly as this process would run it (C3). */
import { dirname } from 'node:path';
import type { Config } from '../../accounts/config.ts';
import { INDEX } from '../../archive/layout.ts';
import { safeName } from '../../archive/names.ts';
import { makeFolder, readText, writeIfChanged } from '../../base/files.ts';
import { type OnlineJob, warn } from '../job.ts';
import { surveyArchive } from '../report/survey.ts';
import { refreshLibrary } from '../sync/list.ts';
import { assessAccount } from '../sync/plan.ts';
import { type Invocation, jobFile, PROXY, scheduledCommand } from './command.ts';
import {
  cronLine,
  cronQuote,
  DEFAULT_TIME,
  type ScheduledCommand,
  schtasksLine,
  shellExports,
  startsAt,
  type TimeOfDay,
  windowsScript,
} from './syntax.ts';
import { refuseTabAccount } from './tab-accounts.ts';

/** Vixie cron and its descendants refuse or cut a longer command. */
const LONGEST_LINE = 998;
const FIRST_START = DEFAULT_TIME.hour * 60 + DEFAULT_TIME.minute;
/** In minutes. It shares no factor with the minutes of a day, so the times never repeat. */
const START_STEP = 37;
const MINUTES_A_DAY = 24 * 60;

export interface ScheduleOptions extends Invocation {
  windows: boolean;
  /** Default: one that no other account's line has. */
  time: TimeOfDay | undefined;
}

export interface Schedule {
  account: string;
  new: number;
  updated: number;
  line: string;
  snippet: string;
}

export async function schedule(job: OnlineJob, options: ScheduleOptions): Promise<Schedule> {
  const { archive } = job;
  const account = job.session.account.key;
  refuseTabAccount(job.config(), account, options.transport);
  const command = scheduledCommand(job, account, options);
  const { library } = await refreshLibrary(job);
  const plan = assessAccount(library, await surveyArchive(job));
  const amount = (wanted: string) => plan.filter(({ action }) => action === wanted).length;

  const snippet = archive.path(INDEX, 'cron_snippet.txt');
  const privateFile = jobFile(archive, `-${safeName(account, '_')}`);
  const output = `${privateFile}.out`;
  makeFolder(dirname(output));
  const marks = [`--account ${cronQuote(account)} `, cronQuote(output), `${privateFile}.cmd`];
  const line = await archive.withIndexLock(() => {
    const others = (readText(snippet) ?? '')
      .split(/\r?\n/)
      .filter((old) => old && !marks.some((mark) => old.includes(mark)));
    const write = options.windows ? writeForWindows : writeForCron;
    const time = options.time ?? freeTime(positionOf(job.config(), account), others);
    const own = write(time, { ...command, output }, privateFile, account);
    writeIfChanged(snippet, `${[...others, own].sort().join('\n')}\n`);
    return own;
  });
  if (line.length > LONGEST_LINE)
    warn(job, 'The line is longer than some crons allow. Shorter paths would help.');
  return { account, new: amount('new'), updated: amount('updated'), line, snippet };
}

/** A proxy's password stays out of the archive and the crontab; so do all variables if the line gets too long. */
function writeForCron(time: TimeOfDay, command: ScheduledCommand, privateFile: string): string {
  const path = `${privateFile}.sh`;
  const isSecret = ([name, value]: [string, string]) => PROXY.test(name) && value.includes('@');
  const lineWithout = (hidden: ScheduledCommand['variables']) => {
    const variables = command.variables.filter((variable) => !hidden.includes(variable));
    return cronLine(time, { ...command, variables }, hidden.length > 0 ? path : undefined);
  };
  const secrets = command.variables.filter(isSecret);
  const hidden = Buffer.byteLength(lineWithout(secrets)) > LONGEST_LINE ? command.variables : secrets;
  if (hidden.length > 0) writeIfChanged(path, shellExports(hidden));
  return lineWithout(hidden);
}

function writeForWindows(
  time: TimeOfDay,
  command: ScheduledCommand,
  privateFile: string,
  account: string,
): string {
  const path = `${privateFile}.cmd`;
  writeIfChanged(path, windowsScript(command));
  return schtasksLine(time, `pplx-export ${safeName(account, '_')}`, path);
}

/** The account's place among the configured ones, so that each starts at another time. */
function positionOf({ defaultAccount, accounts }: Config, account: string): number {
  const names = new Set([defaultAccount ?? [], [...accounts.keys()]].flat());
  return Math.max(0, [...names].indexOf(account));
}

function freeTime(position: number, otherLines: string[]): TimeOfDay {
  const start = (FIRST_START + position * START_STEP) % MINUTES_A_DAY;
  const time = { hour: Math.floor(start / 60), minute: start % 60 };
  const isTaken = otherLines.some((line) => startsAt(line, time));
  return isTaken ? freeTime(position + 1, otherLines) : time;
}
