/** The HTTP side of both ports: logging, faults and the wire. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { asObject, type JsonObject, tryParseJson } from '../base/json.ts';
import { json, type LoggedRequest, type Reply, withHeaders } from './exchange.ts';
import { type Fault, replyOfFault } from './faults.ts';

const HOST = '127.0.0.1';
const DRIP_INTERVAL = 20;

export interface Handler {
  /** Names and records the request, and says which fault it meets. */
  receive(request: LoggedRequest): Promise<Fault | undefined>;
  /** The signal aborts when the connection closes. */
  answer(request: LoggedRequest, signal: AbortSignal): Reply;
}

export interface Server {
  origin: string;
  close(): Promise<void>;
}

export async function listen(handler: Handler, port = 0): Promise<Server> {
  const server = createServer((incoming, response) => {
    serve(handler, incoming, response).catch((error: unknown) => {
      if (response.headersSent || response.destroyed) response.destroy();
      else response.writeHead(500).end(json({ simulator_error: String(error) }).body);
    });
  });
  // Closing an idle connection could race with the client's next request and look like a fault.
  server.keepAliveTimeout = 0;
  await once(server.listen(port, HOST), 'listening');
  return {
    origin: `http://${HOST}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

async function serve(handler: Handler, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
  const { method = 'GET', headers, url } = incoming;
  const { pathname: path, searchParams } = new URL(`http://${HOST}${url}`);
  const query = Object.fromEntries(searchParams);
  const request: LoggedRequest = {
    kind: 'unknown',
    method,
    path,
    query,
    headers,
    body: {},
    start: performance.now(),
  };
  const connection = new AbortController();
  response.once('close', () => {
    if (request.outcome) return;
    conclude(request, 'abandoned');
    connection.abort();
  });
  if (method !== 'GET') request.body = await readBody(incoming);

  const fault = (await handler.receive(request)) ?? {};
  if (fault.delay) await sleep(fault.delay, undefined, { signal: connection.signal });
  if (fault.effect === 'stall' || connection.signal.aborted) return;
  if (fault.effect === 'reset') return reset(request, response);
  if (fault.effect === 'drip')
    return send(request, response, { ...json(null), body: drip(connection.signal) });
  const reply = withHeaders(
    replyOfFault(fault) ?? handler.answer(request, connection.signal),
    fault.headers ?? {},
  );
  if (fault.effect === 'lost') return reset(request, response);
  await send(request, response, fault.effect === 'cut-off' ? cutOff(reply) : reply);
}

async function readBody(incoming: IncomingMessage): Promise<JsonObject> {
  const bytes = await buffer(incoming);
  const type = incoming.headers['content-type'];
  if (!type?.startsWith('multipart/')) return asObject(tryParseJson(bytes.toString()));
  const body: JsonObject = {};
  for (const [name, value] of await new Response(bytes, { headers: { 'content-type': type } }).formData())
    body[name] = typeof value === 'string' ? value : Buffer.from(await value.arrayBuffer());
  return body;
}

async function send(request: LoggedRequest, response: ServerResponse, reply: Reply): Promise<void> {
  const { status, headers, body, breaks } = reply;
  response.statusCode = status;
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value ?? '');
  request.status = status;
  request.retryAfter = response.getHeader('retry-after')?.toString();
  if (!isWhole(body)) {
    response.flushHeaders();
    for await (const piece of body) await new Promise((resolve) => response.write(piece, resolve));
  }
  const rest = isWhole(body) ? body : '';
  conclude(request, breaks ? 'broken' : 'answered');
  if (breaks) response.write(rest, () => response.socket?.end());
  else response.end(rest);
}

async function* drip(signal: AbortSignal): AsyncIterable<Uint8Array> {
  for (;;) yield await sleep(DRIP_INTERVAL, Buffer.from(' '), { signal });
}

function cutOff(reply: Reply): Reply {
  const whole = Buffer.from(isWhole(reply.body) ? reply.body : '');
  return { ...reply, body: whole.subarray(0, Math.floor(whole.length / 2)), breaks: true };
}

function reset(request: LoggedRequest, response: ServerResponse): void {
  conclude(request, 'broken');
  response.socket?.resetAndDestroy();
}

function conclude(request: LoggedRequest, outcome: LoggedRequest['outcome']): void {
  request.outcome ??= outcome;
  request.end ??= performance.now();
}

function isWhole(body: Reply['body']): body is string | Uint8Array {
  return typeof body === 'string' || body instanceof Uint8Array;
}
