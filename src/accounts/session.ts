import { SignInError } from '../base/errors.ts';
import { readUserText } from '../base/files.ts';
import { asObject, asString, tryParseJson } from '../base/json.ts';
import { Client } from '../net/client.ts';
import { DirectRoute } from '../net/direct-route.ts';
import { Downloader } from '../net/downloader.ts';
import { Pacer } from '../net/pacer.ts';
import type { CookieStore } from '../net/route.ts';
import type { DelayRange } from '../net/rules.ts';
import type { Surroundings } from '../net/watchdog.ts';
import { classify } from '../perplexity/classify.ts';
import { probeLogin } from '../perplexity/probe.ts';
import { Service } from '../perplexity/service.ts';
import type { Target } from '../perplexity/target.ts';
import { type Account, namedAccount } from './account.ts';
import type { Config } from './config.ts';

export interface SessionOptions extends Surroundings {
  config: Config;
  target: Target;
  stateFolder: string;
  command: string;
  delay: DelayRange;
  account: string | undefined;
  cookiesFile: string | undefined;
  cookiesFrom: string | undefined;
  transport: 'auto' | 'cookie' | 'browser';
  skipAuthCheck: boolean;
  attended: boolean;
}

export interface Session {
  service: Service;
  downloader: Downloader;
  account: Account;
  probed: boolean;
  checkLogin(): Promise<void>;
  close(): Promise<void>;
}

export async function openSession(options: SessionOptions): Promise<Session> {
  const { config, target, cookiesFile } = options;
  if (!cookiesFile) throw new SignInError('There is no login.');
  const userAgent = config.userAgent ?? 'Mozilla/5.0';
  const pacer = new Pacer({ ...options, folder: options.stateFolder, random: Math.random });
  const route = new DirectRoute(readCookies(cookiesFile), userAgent);
  const service = new Service(new Client({ ...options, pacer, route, classify }), target.origin);
  const name = namedAccount(config, options.account);
  const configured = name === undefined ? undefined : config.accounts.get(name);
  const probe = async () => {
    const user = await probeLogin(service);
    if (!user || (configured?.userId ?? user.id) !== user.id)
      throw new SignInError('The login is not valid.');
    return user;
  };
  const user = options.skipAuthCheck && configured?.userId ? undefined : await probe();
  service.userId = user?.id ?? configured?.userId;
  const key = name ?? user?.email.split('@')[0] ?? 'default';
  return {
    service,
    downloader: new Downloader({ ...options, userAgent, simulated: target.simulated }),
    account: { key, displayName: configured?.displayName, email: user?.email, userId: service.userId ?? '' },
    probed: user !== undefined,
    checkLogin: async () => void (await probe()),
    close: async () => {},
  };
}

function readCookies(path: string): CookieStore {
  const text = readUserText(path);
  const cookies = new Map(
    Object.entries(asObject(tryParseJson(text))).map(([name, value]) => [name, asString(value)]),
  );
  for (const line of text.split(/\r?\n/)) {
    const [name, value] = line.split('\t').slice(5);
    if (name && value) cookies.set(name, value);
  }
  return {
    headerFor: () => [...cookies].map((pair) => pair.join('=')).join('; '),
    receive(lines) {
      for (const [, name = '', value = ''] of lines.map((line) => /^([^=]+)=([^;]*)/.exec(line) ?? []))
        cookies.set(name, value);
    },
  };
}
