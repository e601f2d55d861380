/** The entry that an answer stream builds up, read by the same parser as a stored one. */
import { asObjects, asString, type JsonObject } from '../../base/json.ts';
import type { Thread } from '../model.ts';
import { parseThread } from '../parse.ts';
import { joinPages } from '../raw/replies.ts';
import { readStatus } from '../turn/status.ts';
import { LiveBlock } from './live-block.ts';

/** What holds for the whole stream. Any other field of an earlier event may be half written. */
const IDENTITY = ['backend_uuid', 'context_uuid', 'thread_url_slug', 'collection_info'];

export class LiveEntry {
  /** The service's own words, once it has said that there will be no answer. */
  failure: string | undefined;
  /** The last event has come. `final: true` comes one event earlier, and does not count. */
  isComplete = false;
  #fields: JsonObject = {};
  readonly #blocks = new Map<string, LiveBlock>();

  get hasEnded(): boolean {
    return this.isComplete || this.failure !== undefined;
  }

  /** Empty until an event names the turn. */
  get turnId(): string {
    return asString(this.#fields.backend_uuid);
  }

  get hasGap(): boolean {
    return [...this.#blocks.values()].some(({ hasGap }) => hasGap);
  }

  add({ blocks, ...fields }: JsonObject): void {
    if (this.hasEnded || (blocks === undefined && Object.keys(fields).length === 0)) return;
    const known = IDENTITY.map((key) => [key, this.#fields[key] || fields[key]]);
    this.#fields = { ...fields, ...Object.fromEntries(known) };
    for (const update of asObjects(blocks)) {
      const usage = asString(update.intended_usage);
      const block = this.#blocks.get(usage) ?? new LiveBlock();
      this.#blocks.set(usage, block);
      block.update(update);
    }

    const { kind, raw } = readStatus(fields.status);
    const code = asString(fields.error_code) || (kind === 'failed' ? raw : '');
    if (code) this.failure = [code, asString(fields.error_message)].filter(Boolean).join(': ');
    else this.isComplete = fields.final_sse_message === true && raw !== '' && kind !== 'answering';
  }

  /** A thread of this one turn. Once it is complete, only the blocks that came whole count. */
  read(): Thread {
    const blocks = [...this.#blocks.values()]
      .filter(({ hasGap }) => !(hasGap && this.isComplete))
      .map(({ value }) => value);
    const status = this.isComplete ? this.#fields.status : 'PENDING';
    return parseThread({ blocks: joinPages([{ entries: [{ ...this.#fields, status, blocks }] }]) });
  }
}
