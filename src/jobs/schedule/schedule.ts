/** Writes the line that runs a nightly `batch` exactly as this process would run it (C3). */
import { dirname } from 'node:path';
import type { Archive } from '../../archive/archive.ts';
import { INDEX } from '../../archive/layout.ts';
import { safeName } from '../../archive/names.ts';
import { UsageError } from '../../base/errors.ts';
import { readText, writeIfChanged } from '../../base/files.ts';
import { oneLine } from '../../base/text.ts';
import { surveyArchive } from '../gaps/survey.ts';
import { type OnlineJob, warn } from '../job.ts';
import { assessAccount } from '../sync/plan.ts';
import { refreshLibrary } from '../sync/refresh-library.ts';
import {
  cronLine,
  cronQuote,
  type ScheduledCommand,
  schtasksLine,
  shellExports,
  startsAt,
  type TimeOfDay,
  windowsScript,
} from './syntax.ts';

/** Without these, a scheduled run would have no login, a pacer of its own (P10), or no way out. */
const CARRIED =
  /^(?:HOME|XDG_(?:CONFIG|STATE|CACHE|DATA)_HOME|PPLX_EXPORT_(?!CONFIG$)\w+|NODE_EXTRA_CA_CERTS)$/;
const PROXY = /^(?:https?|no)_proxy$/i;
/** Vixie cron and its descendants refuse or cut a longer command. */
const LONGEST_LINE = 998;
const FIRST_START = 3 * 60 + 17;
/** In minutes. It shares no factor with the minutes of a day, so the times never repeat. */
const START_STEP = 37;
const MINUTES_A_DAY = 24 * 60;

export interface ScheduleOptions {
  /** The program and its arguments, every path absolute. */
  words: string[];
  environment: NodeJS.ProcessEnv;
  windows: boolean;
  /** The account's place among the configured ones, so that each starts at another time. */
  position: number;
}

export interface Schedule {
  account: string;
  new: number;
  updated: number;
  line: string;
  snippet: string;
  log: string;
}

export async function schedule(job: OnlineJob, options: ScheduleOptions): Promise<Schedule> {
  const { archive } = job;
  const account = job.session.account.key;
  const command = scheduledCommand(archive, account, options);
  const { library } = await refreshLibrary(job, { full: true });
  const plan = assessAccount(library, await surveyArchive(job));
  const amount = (wanted: string) => plan.filter(({ action }) => action === wanted).length;

  const snippet = archive.path(INDEX, 'cron_snippet.txt');
  const privateFile = archive.stateFile('schedules', `-${safeName(account, '_')}`);
  const marks = [`--account ${cronQuote(account)} `, cronQuote(command.log), `${privateFile}.cmd`];
  const line = await archive.withIndexLock(() => {
    const others = (readText(snippet) ?? '')
      .split(/\r?\n/)
      .filter((old) => old && !marks.some((mark) => old.includes(mark)));
    const write = options.windows ? writeForWindows : writeForCron;
    const own = write(freeTime(options.position, others), command, privateFile, account);
    writeIfChanged(snippet, `${[...others, own].sort().join('\n')}\n`);
    return own;
  });
  if (line.length > LONGEST_LINE)
    warn(job, 'The line is longer than some crons allow. Shorter paths would help.');
  return { account, new: amount('new'), updated: amount('updated'), line, snippet, log: command.log };
}

function scheduledCommand(
  archive: Archive,
  account: string,
  { words, environment }: ScheduleOptions,
): ScheduledCommand {
  const variables = Object.entries(environment).filter(
    (variable): variable is [string, string] =>
      Boolean(variable[1]) && (CARRIED.test(variable[0]) || PROXY.test(variable[0])),
  );
  const hasBreak = (text: string) => /[\r\n]/.test(text);
  const broken = words.find(hasBreak) ?? variables.find(([, value]) => hasBreak(value))?.[0];
  if (broken) throw new UsageError(`A scheduled command cannot hold the line break in "${oneLine(broken)}".`);
  const log = archive.path(INDEX, `cron_${safeName(account, '_')}.log`);
  return { folder: dirname(archive.root), variables: variables.sort(), words, log };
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

function freeTime(position: number, otherLines: string[]): TimeOfDay {
  const start = (FIRST_START + position * START_STEP) % MINUTES_A_DAY;
  const time = { hour: Math.floor(start / 60), minute: start % 60 };
  const isTaken = otherLines.some((line) => startsAt(line, time));
  return isTaken ? freeTime(position + 1, otherLines) : time;
}
