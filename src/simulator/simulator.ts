/** A stand-in for the service on loopback, as awkward as the real one, for the tests and the demo. */
import { answerRequest, describeRequest } from './api.ts';
import type { ServiceState } from './endpoints/call.ts';
import { receiveUpload } from './endpoints/uploads.ts';
import { isApiKind, type LoggedRequest, type RequestKind } from './exchange.ts';
import { type Fault, Faults } from './faults.ts';
import { Files } from './files.ts';
import { Library } from './library.ts';
import { Logins } from './logins.ts';
import { listen } from './server.ts';
import { DEFAULT_SETTINGS, type Settings } from './settings.ts';

export interface SimulatorOptions extends Partial<Settings> {
  /** Account names. Threads belong to the first unless they say otherwise. Default: alice. */
  accounts?: [string, ...string[]];
  /** Default: any free port. */
  port?: number;
}

export interface Simulator extends ServiceState {
  origin: string;
  faults: Faults;
  /** Every request to either port, in order of arrival. */
  log: LoggedRequest[];
  /** The logged requests of these kinds, or with none named, all API requests. */
  requests(...kinds: RequestKind[]): LoggedRequest[];
  /** Runs when a request has been logged. The reply waits for it. */
  onRequest: ((request: LoggedRequest) => unknown) | undefined;
  close(): Promise<void>;
}

export async function startSimulator(options: SimulatorOptions = {}): Promise<Simulator> {
  const { accounts = ['alice'], port, ...chosen } = options;
  const settings = { ...DEFAULT_SETTINGS, ...chosen };
  const logins = new Logins(settings);
  for (const name of accounts) logins.add(name);
  const library = new Library(accounts[0], () => Date.now() + settings.clockOffset);
  const files = new Files(settings, library);
  const service: ServiceState = { settings, logins, library, files, asks: [] };
  const faults = new Faults();
  const log: LoggedRequest[] = [];

  async function admit(request: LoggedRequest): Promise<Fault | undefined> {
    log.push(request);
    await simulator.onRequest?.(request);
    const fault = faults.take(request);
    if (fault) request.fault = fault.effect ?? (fault.status || fault.code || fault.body ? 'reply' : 'delay');
    return fault;
  }

  const api = await listen(
    {
      async receive(request) {
        describeRequest(service, request);
        const fault = await admit(request);
        const date = new Date(Date.now() + settings.clockOffset).toUTCString();
        return { delay: settings.latency, ...fault, headers: { date, ...fault?.headers } };
      },
      answer: (request, signal) => answerRequest(service, request, signal),
    },
    port,
  );
  const fileServer = await listen({
    receive(request) {
      files.describe(request);
      return admit(request);
    },
    answer: (request) => (request.kind === 'upload' ? receiveUpload(files, request) : files.answer(request)),
  });
  files.origin = fileServer.origin;

  const simulator: Simulator = {
    ...service,
    origin: api.origin,
    faults,
    log,
    requests: (...kinds) =>
      log.filter(({ kind }) => (kinds.length > 0 ? kinds.includes(kind) : isApiKind(kind))),
    onRequest: undefined,
    async close() {
      await Promise.all([api.close(), fileServer.close()]);
    },
  };
  return simulator;
}
