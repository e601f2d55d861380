import { asArray, asObject, asString, type JsonObject } from '../../base/json.ts';
import { serviceTime } from '../content/ids.ts';
import { inventThread } from '../content/invent-thread.ts';
import { recordedThread } from '../content/recorded.ts';
import { MODES, type Mode } from '../content/specs.ts';
import type { SimulatedThread } from '../content/thread.ts';
import { type Reply, refusal } from '../exchange.ts';
import { answerEvents, failureEvents, lastEvent } from './answer-events.ts';
import { type AskScript, eventsIn, streamReply, streamText } from './answer-stream.ts';
import type { Call } from './call.ts';
import { spaceWithId } from './spaces.ts';

const ASKABLE_MODES: Mode[] = ['deep-research', 'council', 'study', 'computer'];

export function ask(call: Call): Reply {
  const { request, library, files, signal } = call;
  const params = asObject(request.body.params);
  const question = asString(request.body.query_str);
  const mode =
    ASKABLE_MODES.find((candidate) => MODES[candidate].model === params.model_preference) ?? 'search';
  if (!question) return refusal(422, 'VALIDATION_ERROR');
  const continued = params.last_backend_uuid
    ? library.getByEntry(asString(params.last_backend_uuid))
    : undefined;
  if (params.last_backend_uuid && !mayContinue(call, continued, params))
    return refusal(403, 'INVALID_READ_WRITE_TOKEN');
  if (mode === 'council' && asArray(params.compare_model_preferences).length < 2) {
    return streamReply(streamText([]), { silentAfter: 0 }, signal);
  }

  const script = { uploads: asArray(params.attachments).map(asString), ...call.asks.shift(), question };
  if (script.fail) {
    const events = failureEvents(newestEntry(continued ?? inventThread()), script.fail);
    return streamReply(streamText(events), script, signal);
  }
  const recording = Array.isArray(script.replay) ? streamText(script.replay) : script.replay;
  continued?.appendTurn(script, mode);
  const thread = continued ?? startThread(call, mode, script, eventsIn(recording ?? ''));
  const asPatches = script.patches ?? asArray(params.supported_block_use_cases).includes('diff_blocks');
  const text =
    recording ?? files.signLinks(streamText(answerEvents(newestEntry(thread), asPatches)), thread.uuid);
  thread.missingReads = script.missingReads ?? 0;
  thread.pendingReads = script.pendingReads ?? 0;
  request.thread = thread.uuid;
  return streamReply(text, script, signal);
}

/** One event with the entry as it stands. */
export function reconnect({ request, library, files, settings, account, id, signal }: Call): Reply {
  const thread = library.getByEntry(id);
  if (!settings.reconnect || thread?.account !== account.name) return refusal(404, 'NOT_FOUND');
  const turns = thread.turns.filter((turn) => turn.id === id);
  const events = thread.reply('schematized', turns).entries.map(lastEvent);
  if (thread.pendingReads > 0) thread.pendingReads--;
  request.thread = thread.uuid;
  return streamReply(files.signLinks(streamText(events), thread.uuid), {}, signal);
}

function mayContinue({ account }: Call, thread: SimulatedThread | undefined, params: JsonObject): boolean {
  return thread?.account === account.name && !thread.gone && thread.token === params.read_write_token;
}

/** A replayed stream's thread has the recording's ids, and its answer if the recording is complete. */
function startThread(call: Call, mode: Mode, script: AskScript, recorded: JsonObject[]): SimulatedThread {
  const { library, account, request } = call;
  const params = asObject(request.body.params);
  const time = library.nextEditTime();
  const uuid = asString(recorded.find((event) => event.backend_uuid)?.backend_uuid) || undefined;
  const final = recorded.findLast((event) => event.status === 'COMPLETED' && event.blocks);
  const thread = final
    ? recordedThread({
        thread_metadata: { title: script.question, updated_at: serviceTime(time) },
        entries: [{ query_str: script.question, ...final }],
      })
    : inventThread({ seed: library.threads.length + 1, uuid, mode, time, turns: [script] });
  library.place(thread, { account: account.name, space: spaceWithId(call, params.target_collection_uuid) });
  if (params.is_incognito) thread.unlist();
  return thread;
}

function newestEntry(thread: SimulatedThread): JsonObject {
  return thread.reply('schematized', thread.turns.slice(-1)).entries[0] ?? {};
}
