// The real client and pacer on a virtual clock, in front of a route that plays a script.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { Client } from '../../src/net/client.ts';
import { Clock } from '../../src/net/clock.ts';
import { Pacer } from '../../src/net/pacer.ts';
import { DEFAULT_DELAY } from '../../src/net/rules.ts';
import { classify } from '../../src/perplexity/classify.ts';
import { Service } from '../../src/perplexity/service.ts';

export function virtualService() {
  vi.useFakeTimers({ now: new Date('2027-01-01T00:00:00Z') });
  const folder = mkdtempSync(join(tmpdir(), 'pplx-pacer-'));
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(folder, { recursive: true });
  });
  const replies = [];
  const sent = [];
  const events = [];

  const route = {
    async send({ url }, signal) {
      const {
        status = 200,
        body = { ok: true },
        headers = {},
        takes = 0,
        error,
        breaks,
        pieces,
      } = replies.shift() ?? {};
      const request = { path: url.pathname, start: performance.now() };
      sent.push(request);
      await new Clock().sleep(takes, signal).finally(() => {
        request.end = performance.now();
      });
      if (error)
        throw new TypeError('fetch failed', { cause: Object.assign(new Error(error), { code: error }) });
      if (pieces) return { status, headers: new Headers(headers), body: pieces(signal) };
      const bytes = Buffer.from(typeof body === 'string' ? body : JSON.stringify(body));
      return { status, headers: new Headers(headers), body: chunks(bytes, breaks) };
    },
  };

  /** Stands for one run of a command: all of them share the pacer's folder. */
  function command({ name = 'batch', random = () => 0.5, delay = DEFAULT_DELAY } = {}) {
    const interruption = new AbortController();
    const report = (event) => events.push({ ...event, at: performance.now() });
    const surroundings = { clock: new Clock(), report, signal: interruption.signal };
    const pacer = new Pacer({ ...surroundings, folder, command: name, delay, random });
    const service = new Service(new Client({ ...surroundings, pacer, route, classify }), 'http://127.0.0.1');
    const get = (call = {}) => service.json({ path: `/${name}`, ...call }, (json) => json);
    return { service, pacer, get, openThread: () => get({ visit: pacer.newVisit() }), interruption };
  }

  return {
    command,
    sent,
    script: (...next) => replies.push(...next),
    eventsOf: (type) => events.filter((event) => event.type === type),
    /** Seconds from the end of each reply to the start of the next request. */
    pauses: () => sent.slice(1).map(({ start }, index) => Math.round(start - sent[index].end) / 1000),
  };
}

/** Lets virtual time pass until the work has ended, and gives its result or its error. */
export async function settle(work) {
  let outcome;
  const keep = (value) => {
    outcome = { value };
  };
  work.then(keep, keep);
  await vi.advanceTimersByTimeAsync(0);
  while (!outcome) await vi.advanceTimersToNextTimerAsync();
  return outcome.value;
}

async function* chunks(bytes, breaks) {
  yield bytes;
  if (breaks) throw new Error('terminated');
}
