/** A command in the words of cron and of the Windows Task Scheduler. Whatever a path holds, it stays one word. */
import { shellQuote } from '../../base/text.ts';

export interface ScheduledCommand {
  folder: string;
  variables: [name: string, value: string][];
  /** The program, then its arguments. */
  words: string[];
  log: string;
}

export interface TimeOfDay {
  hour: number;
  minute: number;
}

const PLAIN_WORD = /^(?:--)?[a-z][a-z-]*$/;

/** `sourced` is a file from `shellExports` with further variables. */
export function cronLine({ hour, minute }: TimeOfDay, command: ScheduledCommand, sourced?: string): string {
  const { folder, variables, words, log } = command;
  const isValue = (index: number) => words[index - 1]?.startsWith('--');
  const call = [
    ...variables.map(([name, value]) => `${name}=${cronQuote(value)}`),
    ...words.map((word, index) => (PLAIN_WORD.test(word) && !isValue(index) ? word : cronQuote(word))),
  ];
  const steps = [
    `cd ${cronQuote(folder)}`,
    sourced && `. ${cronQuote(sourced)}`,
    `${call.join(' ')} >> ${cronQuote(log)} 2>&1`,
  ];
  return `${minute} ${hour} * * * ${steps.filter(Boolean).join(' && ')}`;
}

/** Cron ends the command at a bare `%`, and some crons halve a doubled backslash, so no two may touch. */
export function cronQuote(text: string): string {
  return shellQuote(text)
    .replace(/\\(?=[\\%])/g, "\\''")
    .replaceAll('%', '\\%');
}

export function shellExports(variables: ScheduledCommand['variables']): string {
  return variables.map(([name, value]) => `export ${name}=${shellQuote(value)}\n`).join('');
}

/** A task's own command may be only 261 characters long, so the task runs this script. */
export function windowsScript({ folder, variables, words, log }: ScheduledCommand): string {
  const lines = [
    '@echo off',
    'chcp 65001 >nul',
    ...variables.map(([name, value]) => `set ${scriptQuote(`${name}=${value}`)}`),
    `cd /d ${scriptQuote(folder)}`,
    // A backslash before the closing quote would hide that quote from the program.
    `${words.map((word) => scriptQuote(word.replace(/\\$/, '\\\\'))).join(' ')} >> ${scriptQuote(log)} 2>&1`,
  ];
  return `${lines.join('\r\n')}\r\n`;
}

export function schtasksLine(time: TimeOfDay, name: string, script: string): string {
  return `schtasks /Create /F /SC DAILY /ST ${clockTime(time)} /TN "${name}" /TR "\\"${script}\\""`;
}

/** For a line of either kind. */
export function startsAt(line: string, time: TimeOfDay): boolean {
  return line.startsWith(`${time.minute} ${time.hour} `) || line.includes(` /ST ${clockTime(time)} `);
}

function clockTime({ hour, minute }: TimeOfDay): string {
  return [hour, minute].map((part) => String(part).padStart(2, '0')).join(':');
}

function scriptQuote(text: string): string {
  return `"${text.replaceAll('%', '%%')}"`;
}
