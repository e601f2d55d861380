import {
  challenge,
  html,
  isApiKind,
  json,
  type LoggedRequest,
  type Reply,
  type RequestKind,
  refusal,
} from './exchange.ts';

const CANNED = {
  empty: () => json({}),
  html: () => html('Perplexity', 'This is a page, not JSON.'),
  failed: () => json({ status: 'failed' }),
  challenge,
};

export interface Fault {
  /** Default: every API request, so neither downloads nor pages. */
  kind?: RequestKind | RequestKind[];
  thread?: string | { uuid: string };
  when?: (request: LoggedRequest) => boolean;
  /** How many matching requests pass first. Default: none. */
  skip?: number;
  /** Default: once. `Infinity` is always. */
  times?: number;

  /** Milliseconds before the reply, faulty or not. */
  delay?: number;
  /** `reset` and `stall` act before the request takes effect; `lost` and `cut-off` after. `drip` never ends. */
  effect?: 'reset' | 'stall' | 'lost' | 'cut-off' | 'drip' | keyof typeof CANNED;
  status?: number;
  /** An error code to send in the service's usual wrapping. */
  code?: string;
  /** Text is sent as it is, anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
}

/** Scripted faults. Of several that match a request, the one added first plays. */
export class Faults {
  #scripts: { fault: Fault; seen: number }[] = [];

  add(fault: Fault): void {
    this.#scripts.push({ fault, seen: 0 });
  }

  clear(): void {
    this.#scripts = [];
  }

  take(request: LoggedRequest): Fault | undefined {
    for (const script of this.#scripts) {
      const { skip = 0, times = 1 } = script.fault;
      if (!matches(script.fault, request) || ++script.seen <= skip) continue;
      if (script.seen >= skip + times) this.#scripts = this.#scripts.filter((other) => other !== script);
      return script.fault;
    }
    return undefined;
  }
}

/** The reply that a fault gives in the service's stead, if it has one. */
export function replyOfFault({ effect, status, code, body }: Fault): Reply | undefined {
  const canned = Object.entries(CANNED).find(([name]) => name === effect)?.[1];
  if (canned) return { ...canned(), ...(status && { status }) };
  if (typeof body === 'string') return { ...json(null, status), body };
  if (body !== undefined) return json(body, status);
  if (status === undefined && code === undefined) return undefined;
  return refusal(status ?? 200, code ?? (status === 429 ? 'RATE_LIMITED' : 'SIMULATED_FAULT'));
}

function matches({ kind, thread, when }: Fault, request: LoggedRequest): boolean {
  const isOfKind = kind ? [kind].flat().includes(request.kind) : isApiKind(request.kind);
  const threadId = typeof thread === 'object' ? thread.uuid : thread;
  return isOfKind && (!threadId || threadId === request.thread) && (!when || when(request));
}
