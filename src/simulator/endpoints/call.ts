import type { SimulatedThread } from '../content/thread.ts';
import { json, type LoggedRequest, type Reply } from '../exchange.ts';
import type { Files } from '../files.ts';
import type { Library } from '../library.ts';
import type { Account, Logins } from '../logins.ts';
import type { Settings } from '../settings.ts';
import type { AskScript } from './answer-stream.ts';

/** All that the service holds. */
export interface ServiceState {
  settings: Settings;
  logins: Logins;
  library: Library;
  files: Files;
  /** How the next questions are answered, first to last. With none left, an answer is invented. */
  asks: AskScript[];
}

/** A request that has proved its login. */
export interface Call extends ServiceState {
  request: LoggedRequest;
  account: Account;
  /** The id in the path, where it has one. */
  id: string;
  signal: AbortSignal;
}

export function jsonWithLinks({ files }: Call, thread: SimulatedThread, body: unknown): Reply {
  return { ...json(null), body: files.signLinks(JSON.stringify(body), thread.uuid) };
}
