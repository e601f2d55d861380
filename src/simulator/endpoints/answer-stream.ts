import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises';
import { isObject, type JsonObject, tryParseJson } from '../../base/json.ts';
import { DAY } from '../../base/time.ts';
import { seededUuid } from '../content/ids.ts';
import type { TurnSpec } from '../content/specs.ts';
import type { Reply } from '../exchange.ts';

const END_OF_STREAM = 'event: end_of_stream\r\ndata: {}\r\n\r\n';
const AFTER_EVENT = /(?<=\r\n\r\n|\n\n)/;
/** Pieces are 1 byte to 2 to this power, so that both tiny and large ones occur. */
const PIECE_SIZE_BITS = 12;

/** How one question is answered. The fields of a turn say what the answer is. */
export interface AskScript extends TurnSpec {
  /** Recorded text, sent byte for byte, or recorded events. */
  replay?: string | JsonObject[];
  /** Default: only when the question lists `diff_blocks`. */
  patches?: boolean;
  /** A seed: the bytes go out in pieces of random size. */
  pieces?: number;
  /** Milliseconds between events. */
  eventGap?: number;
  /** After this many events, nothing is sent for `silence` milliseconds, by default for good. */
  silentAfter?: number;
  silence?: number;
  /** The connection is dropped after this many events. */
  breakAfter?: number;
  /** `FAILED` or an error code, sent under status 200. Nothing is stored. */
  fail?: string;
  /** The thread answers 404 to this many reads. */
  missingReads?: number;
  /** The turn is unfinished for this many reads and reconnections. */
  pendingReads?: number;
}

export function streamText(events: JsonObject[]): string {
  const text = events.map((event) => `event: message\r\ndata: ${JSON.stringify(event)}\r\n\r\n`).join('');
  const isCutShort = events.at(-1)?.status === 'PENDING';
  return isCutShort ? text : text + END_OF_STREAM;
}

export function eventsIn(text: string): JsonObject[] {
  const lines = text.split(/\r?\n/).filter((line) => line.startsWith('data:'));
  return lines.map((line) => tryParseJson(line.slice('data:'.length))).filter(isObject);
}

export function streamReply(text: string, script: AskScript, signal: AbortSignal): Reply {
  return {
    status: 200,
    headers: { 'content-type': 'text/event-stream; charset=utf-8' },
    body: play(text.split(AFTER_EVENT).slice(0, script.breakAfter), script, signal),
    breaks: script.breakAfter !== undefined,
  };
}

async function* play(events: string[], script: AskScript, signal: AbortSignal): AsyncIterable<Uint8Array> {
  const { pieces, eventGap, silentAfter, silence = DAY } = script;
  for (const [index, event] of events.entries()) {
    if (index === silentAfter) await sleep(silence, undefined, { signal });
    if (eventGap && event !== END_OF_STREAM) await sleep(eventGap, undefined, { signal });
    const bytes = Buffer.from(event);
    for (let start = 0, size = 0; start < bytes.length; start += size) {
      size = pieces === undefined ? bytes.length : pieceSize(`${pieces} ${index} ${start}`);
      yield bytes.subarray(start, start + size);
      await nextTick(undefined, { signal });
    }
  }
}

function pieceSize(seed: string): number {
  const fraction = Number.parseInt(seededUuid(seed).slice(0, 4), 16) / 0xffff;
  return Math.floor(2 ** (fraction * PIECE_SIZE_BITS));
}
