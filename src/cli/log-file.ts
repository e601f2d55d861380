import { appendFileSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { makeFolder, PRIVATE_FILE } from '../base/files.ts';
import { formatLocal } from '../base/time.ts';

export type LogLevel = 'DEBUG' | 'INFO' | 'WARNING' | 'ERROR';

export class LogFile {
  #descriptor: number | undefined;

  constructor(path: string) {
    makeFolder(dirname(path));
    this.#descriptor = openSync(path, 'a', PRIVATE_FILE);
  }

  write(level: LogLevel, text: string): void {
    if (this.#descriptor === undefined) return;
    try {
      appendFileSync(this.#descriptor, `${localTimestamp()} [${level}] ${text}\n`);
    } catch {
      // Events are reported from timers, where an error would end the run without saving.
      this.#descriptor = undefined;
      process.stderr.write('The log file can no longer be written; going on without it.\n');
    }
  }
}

/** `batch-20260730-100002.log`, or `pplx-ask-ask-…` for the other program. */
export function logFileName(command: string): string {
  const time = localTimestamp().slice(0, 19).replace(/[-:]/g, '').replace(' ', '-');
  return `${command.replace('pplx-export ', '').replace(' ', '-')}-${time}.log`;
}

/** `2026-07-30 10:00:02,117` */
function localTimestamp(): string {
  const now = new Date();
  return `${formatLocal(now.getTime())}${now.toISOString().slice(16, 23).replace('.', ',')}`;
}
