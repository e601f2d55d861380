/** Sending a question, and the stream of events that answers it. */
import { randomUUID } from 'node:crypto';
import { createParser } from 'eventsource-parser';
import { isObject, type JsonObject, nestsTooDeeply, tryParseJson } from '../base/json.ts';
import { whileEventsArrive } from '../net/time-limit.ts';
import type { Source } from './ask-modes.ts';
import { API_VERSION, type Call, PRIVATE_ACCESS, type Service } from './service.ts';

const ASK_PATH = '/rest/sse/perplexity_ask';

export interface Query {
  text: string;
  /** The model also picks the mode. */
  model: string;
  councilModels: string[] | undefined;
  /** With none, the model answers without searching. */
  sources: Source[];
  /** The addresses of uploaded files. */
  attachments: string[];
  incognito: boolean;
  language: string;
  timeZone: string;
  spaceUuid: string | undefined;
  follows: Predecessor | undefined;
}

/** The turn that a follow-up comes after. */
export interface Predecessor {
  turnId: string;
  token: string;
}

export interface Listener<T> {
  /** How long to wait for the next event. */
  timeout: number;
  /** Gets the events in the groups in which they arrive. */
  read: (events: AsyncIterable<JsonObject[]>) => Promise<T>;
}

/** Not retried once it may have arrived, since that would ask the question twice (E8). */
export function sendQuery<T>(service: Service, query: Query, listener: Listener<T>): Promise<T> {
  const id = randomUUID();
  const body = { query_str: query.text, params: { ...paramsOf(query), frontend_uuid: id } };
  return listen(service, { path: ASK_PATH, body, headers: { 'x-request-id': id }, creates: true }, listener);
}

/** Takes up the stream of a turn that is being answered. It asks nothing anew. */
export function reconnect<T>(service: Service, turnId: string, listener: Listener<T>): Promise<T> {
  const path = `${ASK_PATH}/reconnect/${encodeURIComponent(turnId)}`;
  return listen(service, { path, body: { reconnectInitialSnapshot: true } }, listener);
}

export function listen<T>(service: Service, call: Call, { timeout, read }: Listener<T>): Promise<T> {
  const headers = { ...call.headers, accept: 'text/event-stream' };
  const request = service.request({ waitingFor: 'the answer stream', ...call, headers, timeout });
  const { client } = service;
  return client.stream(request, (body) => read(whileEventsArrive(readEvents(body), client.clock, timeout)));
}

export async function* readEvents(body: AsyncIterable<Uint8Array>): AsyncGenerator<JsonObject[]> {
  const decoder = new TextDecoder();
  const arrived: unknown[] = [];
  const parser = createParser({ onEvent: ({ data }) => arrived.push(tryParseJson(data)) });
  const eventsIn = (text: string) => {
    parser.feed(text);
    return arrived
      .splice(0)
      .filter(isObject)
      .filter((event) => !nestsTooDeeply(event));
  };
  for await (const bytes of body) yield eventsIn(decoder.decode(bytes, { stream: true }));
  // The last event may lack its blank line. One that was cut short is no JSON, and drops out.
  yield eventsIn('\n\n');
}

function paramsOf(query: Query): JsonObject {
  const { model, councilModels, sources, attachments, language, timeZone, spaceUuid, follows } = query;
  const origin = follows
    ? {
        query_source: 'followup',
        followup_source: 'link',
        last_backend_uuid: follows.turnId,
        read_write_token: follows.token || undefined,
      }
    : { query_source: 'home', frontend_context_uuid: randomUUID() };
  return {
    version: API_VERSION,
    source: 'default',
    mode: 'copilot',
    model_preference: model,
    compare_model_preferences: councilModels,
    language,
    timezone: timeZone,
    search_focus: sources.length > 0 ? 'internet' : 'writing',
    sources,
    attachments,
    is_incognito: query.incognito,
    skip_search_enabled: true,
    use_schematized_api: true,
    send_back_text_in_streaming_api: false,
    ...origin,
    ...(spaceUuid && { target_collection_uuid: spaceUuid, target_thread_access_level: PRIVATE_ACCESS }),
  };
}
