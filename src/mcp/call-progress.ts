import type { ServerContext } from '@modelcontextprotocol/server';
import type { RunEvent } from '../base/events.ts';
import { oneLine } from '../base/text.ts';
import { formatDuration, SECOND } from '../base/time.ts';
import type { AskUpdate } from '../jobs/asking/inquiry.ts';
import { threadUrl } from '../perplexity/urls.ts';

/** Clients give up on a call that is silent for about a minute. */
const HEARTBEAT_INTERVAL = 10 * SECOND;

/** Tells the client how a question is getting on, if it has asked to be told. */
export class CallProgress {
  readonly #heartbeat = setInterval(() => this.#send(), HEARTBEAT_INTERVAL);
  #message = 'Waiting to ask';
  #sent = 0;

  constructor(private readonly request: ServerContext['mcpReq']) {
    this.#send();
  }

  readonly report = (event: RunEvent): void => {
    if (event.type === 'activity' || event.type === 'notice') this.#say(event.text);
    if (event.type === 'queued') this.#say(`Waiting for ${event.behind}`);
    if (event.type === 'backoff')
      this.#say(`${event.cause}: backing off for ${formatDuration(event.duration)}`);
  };

  readonly update = (update: AskUpdate): void => {
    if (update.type === 'thread') this.#say(`Thread: ${threadUrl(update.uuid)}`);
    if (update.type !== 'turn') return;
    const { answer, steps } = update.turn;
    this.#say(answer?.text ? 'Writing the answer' : oneLine(steps.at(-1)?.title ?? '') || 'Researching');
  };

  end(): void {
    clearInterval(this.#heartbeat);
  }

  #say(message: string): void {
    if (message === this.#message) return;
    this.#message = message;
    this.#send();
  }

  #send(): void {
    const progressToken = this.request._meta?.progressToken;
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++this.#sent, message: this.#message };
    // A client that has gone cancels the call by itself.
    this.request.notify({ method: 'notifications/progress', params }).catch(() => {});
  }
}
