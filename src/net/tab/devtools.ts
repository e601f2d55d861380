/** The connection to the user's running browser, which they allow in the browser's own prompt. */

import { once } from 'node:events';
import { createConnection } from 'node:net';
import { Agent, WebSocket } from 'undici';
import { SignInError } from '../../base/errors.ts';
import { inform } from '../../base/events.ts';
import { asNumber, asObject, asString, type JsonObject, tryParseJson } from '../../base/json.ts';
import { formatDuration, MINUTE } from '../../base/time.ts';
import type { WaitContext } from '../clock.ts';
import { untilAborted } from '../until-aborted.ts';
import { DEBUGGING_PAGE, type DebuggableBrowser, findDebuggableBrowsers } from './debuggable-browsers.ts';

const TIME_TO_ALLOW = 2 * MINUTE;

/** The permission covers the whole browser. These are all the commands that we use of it. */
type Command =
  | 'Target.createTarget'
  | 'Target.attachToTarget'
  | 'Target.activateTarget'
  | 'Target.closeTarget'
  | 'Page.navigate'
  | 'Runtime.evaluate';

interface PendingCommand {
  sessionId: string | undefined;
  resolve(result: JsonObject): void;
  reject(error: Error): void;
}

export class DevTools {
  readonly #pending = new Map<number, PendingCommand>();
  readonly #endedSessions = new Set<string | undefined>();
  #lastId = 0;

  /** Each connection makes the browser ask the user. */
  static async connect({ clock, report, signal }: WaitContext): Promise<DevTools> {
    const { name, address } = await runningBrowser();
    const text =
      `Press Allow in the prompt that ${name} shows. That lets this command control the browser until it ends; ` +
      'it uses only tabs of its own, to make requests to Perplexity.';
    inform({ report }, text);
    // An agent of its own, so that no proxy is ever given this connection.
    const socket = new WebSocket(address, { dispatcher: new Agent() });
    const answer = new Promise<'allowed' | 'refused'>((resolve) => {
      socket.addEventListener('open', () => resolve('allowed'));
      socket.addEventListener('error', () => resolve('refused'));
    });
    const timeout = AbortSignal.timeout(Math.ceil(clock.scaledTimeout(TIME_TO_ALLOW)));
    const outcome = await untilAborted(untilAborted(answer, timeout), signal).catch(() => 'unanswered');
    if (outcome === 'allowed') return new DevTools(socket);
    socket.close();
    signal.throwIfAborted();
    throw new SignInError(
      outcome === 'refused'
        ? `The connection was not allowed in ${name}.`
        : `Nobody answered the prompt of ${name} within ${formatDuration(TIME_TO_ALLOW)}.`,
      ' Run the command again and press Allow, or choose another route with --transport auto.',
    );
  }

  private constructor(private readonly socket: WebSocket) {
    socket.addEventListener('message', ({ data }) => this.#receive(asObject(tryParseJson(String(data)))));
    socket.addEventListener('close', () => this.#failPending(() => true));
  }

  /** Whether the browser is still there, and with a `sessionId` that tab too. */
  isOpen(sessionId?: string): boolean {
    return this.socket.readyState === WebSocket.OPEN && !this.#endedSessions.has(sessionId);
  }

  /** Without a `sessionId` the command is for the browser, and with one for that tab. */
  send(method: Command, params: JsonObject, sessionId?: string): Promise<JsonObject> {
    if (!this.isOpen(sessionId)) return Promise.reject(new Error('it was closed'));
    const id = ++this.#lastId;
    this.socket.send(JSON.stringify({ id, method, params, sessionId }));
    return new Promise((resolve, reject) => this.#pending.set(id, { sessionId, resolve, reject }));
  }

  /** The browser keeps running. */
  disconnect(): void {
    this.socket.close();
  }

  #receive({ id, method, params, result, error }: JsonObject): void {
    if (method === 'Target.detachedFromTarget') {
      const ended = asString(asObject(params).sessionId);
      this.#endedSessions.add(ended);
      this.#failPending(({ sessionId }) => sessionId === ended);
    }
    const number = asNumber(id) ?? 0;
    const command = this.#pending.get(number);
    this.#pending.delete(number);
    if (error) command?.reject(new Error(asString(asObject(error).message)));
    else command?.resolve(asObject(result));
  }

  #failPending(isLost: (command: PendingCommand) => boolean): void {
    for (const [id, command] of this.#pending) {
      if (!isLost(command)) continue;
      this.#pending.delete(id);
      command.reject(new Error('it was closed'));
    }
  }
}

async function runningBrowser(): Promise<DebuggableBrowser> {
  const { browsers, problems } = findDebuggableBrowsers();
  for (const browser of browsers) if (await isListening(browser.address)) return browser;
  throw new SignInError(
    ['No running Chrome, Edge, Brave or Chromium has remote debugging turned on.', ...problems].join(' '),
    ` In the browser that is signed in to Perplexity (version 144 or later), open ${DEBUGGING_PAGE}, ` +
      'turn it on, and run the command again. You can turn it off there afterwards.',
  );
}

/** A WebSocket that fails does not say why, and an ended browser must not pass for the user's refusal. */
async function isListening({ hostname, port }: URL): Promise<boolean> {
  const socket = createConnection(Number(port), hostname);
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
