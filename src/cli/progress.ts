/** Shows a job's events on stderr: one living line in a terminal, plain lines anywhere else. */

import type { RunEvent } from '../base/events.ts';
import { count, oneLine } from '../base/text.ts';
import { formatDuration, formatLocal, SECOND } from '../base/time.ts';
import type { LogFile, LogLevel } from './log-file.ts';
import { StatusLine } from './status-line.ts';

const PLAIN_PROGRESS_INTERVAL = 2 * SECOND;
const TITLE_LENGTH = 70;

export class Progress {
  logFile: LogFile | undefined;
  readonly #live = process.stderr.isTTY && process.env.TERM !== 'dumb';
  readonly #statusLine = new StatusLine();
  #position = '';
  #subject = '';
  #isMidLine = false;
  #progressShownAt = performance.now();

  constructor(private readonly verbose: boolean) {}

  readonly report = (event: RunEvent): void => {
    switch (event.type) {
      case 'notice':
        this.say(event.text, event.level === 'warning' ? 'WARNING' : 'INFO');
        break;
      case 'trace':
        this.say(event.text, 'DEBUG');
        break;
      case 'activity':
        this.#begin('', event.text, event.text);
        break;
      case 'plan':
        this.say(
          `${count(event.total, event.noun)} to go: about ${formatDuration(event.duration)}, ` +
            `expected to finish at ${formatLocal(Date.now() + event.duration)}. Ctrl-C is safe at any time.`,
        );
        break;
      case 'item': {
        const position = `[${event.position}/${event.total}]`;
        const left = `${formatDuration(event.timeLeft)} left`;
        const title = oneLine(event.title, TITLE_LENGTH);
        this.#begin(`${position} ${left}`, title, `${position} ${title} (${left})`);
        break;
      }
      case 'progress':
        this.#showProgress(`${event.label}: ${event.done}/${event.total}`);
        break;
      case 'pause':
        this.say(`Pausing for ${(event.duration / SECOND).toFixed(1)} s`, 'DEBUG');
        this.#countDown('pausing', event.duration);
        break;
      case 'backoff':
        this.say(`${event.cause}: backing off for ${Math.round(event.duration / SECOND)} s`, 'WARNING');
        this.#countDown('backing off', event.duration);
        break;
      case 'countdown':
        this.say(`  backing off, ${Math.round(event.left / SECOND)} s left`);
        break;
      case 'queued':
        this.#showState(`waiting for ${event.behind}`);
        this.say(
          `Waiting for ${event.behind}: all commands together make one request at a time`,
          this.#live ? 'DEBUG' : 'INFO',
        );
        break;
      case 'requesting':
        this.#showState('fetching');
        break;
      case 'silence':
        this.say(`  still waiting for ${event.waitingFor} (${formatDuration(event.duration)})`);
        break;
    }
  };

  /** One line on stderr and in the log file. `DEBUG` lines reach stderr only with `-v`. */
  say(text: string, level: LogLevel = 'INFO'): void {
    this.logFile?.write(level, text);
    if (level === 'DEBUG' && !this.verbose) return;
    this.#endLine();
    this.#statusLine.printAbove(text);
  }

  /** Writes text to stdout as it comes. Whatever else is shown meanwhile starts on a line of its own. */
  flow(text: string): void {
    if (!text) return;
    this.#statusLine.hide();
    process.stdout.write(text);
    this.#isMidLine = !text.endsWith('\n');
  }

  /** Takes the living line away, before a result is printed. */
  clear(): void {
    this.#position = this.#subject = '';
    this.#statusLine.hide();
    this.#endLine();
  }

  #endLine(): void {
    if (this.#isMidLine) this.flow('\n');
  }

  #begin(position: string, subject: string, plainLine: string): void {
    this.#position = position;
    this.#subject = subject;
    if (this.#live) this.logFile?.write('INFO', plainLine);
    else this.say(plainLine);
    this.#showState('');
  }

  #showProgress(text: string): void {
    const now = performance.now();
    if (now - this.#progressShownAt < (this.#live ? 100 : PLAIN_PROGRESS_INTERVAL)) return;
    this.#progressShownAt = now;
    this.#begin('', text, text);
  }

  #countDown(label: string, duration: number): void {
    const end = performance.now() + duration;
    this.#show(() => `${label} ${Math.max(0, Math.ceil((end - performance.now()) / SECOND))} s`);
  }

  #showState(state: string): void {
    this.#show(() => state);
  }

  #show(waitingFor: () => string): void {
    if (!this.#live) return;
    this.#endLine();
    this.#statusLine.show(() => [this.#position, waitingFor(), this.#subject].filter(Boolean).join(' · '));
  }
}
