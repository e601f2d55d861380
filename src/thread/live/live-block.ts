import jsonPatch, { type Operation } from 'fast-json-patch';
import {
  asArray,
  asNumber,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
} from '../../base/json.ts';

/** One block of an answer stream, kept up to date from whole copies, further chunks and patches. */
export class LiveBlock {
  value: JsonObject = {};
  /** An update built on one that never came. The block may still be shown, but it is not the whole. */
  hasGap = false;

  update({ diff_block: diff, ...block }: JsonObject): void {
    if (isObject(diff)) {
      this.value = { ...this.value, ...block };
      for (const patch of asObjects(diff.patches)) this.#patch(asString(diff.field), patch);
    } else {
      this.#replace(block);
    }
  }

  #replace(block: JsonObject): void {
    const markdown = asObject(block.markdown_block);
    const offset = asNumber(markdown.chunk_starting_offset) ?? 0;
    if (offset === 0 || asString(markdown.answer)) {
      this.value = block;
      this.hasGap = false;
      return;
    }
    const earlier = asArray(asObject(this.value.markdown_block).chunks);
    const chunks = earlier.slice(0, offset).concat(asArray(markdown.chunks));
    this.value = { ...block, markdown_block: { ...markdown, chunks } };
    this.hasGap ||= earlier.length < offset;
  }

  #patch(field: string, patch: JsonObject): void {
    const path = `/${jsonPatch.escapePathComponent(field)}${asString(patch.path)}`;
    const from = `/${jsonPatch.escapePathComponent(field)}${asString(patch.from)}`;
    if (patch.path === '' && isObject(patch.value)) {
      this.hasGap = !this.#apply({ op: 'add', path, value: patch.value });
    } else if (!this.#apply({ ...patch, path, from })) {
      this.hasGap = true;
      this.#salvage(path, patch.value);
    }
  }

  /** Makes a place for a value whose surroundings were missed: it may be a question that waits for the user. */
  #salvage(path: string, value: unknown): void {
    const keys = path.split('/');
    for (let length = 2; length < keys.length; length++) {
      const parent = keys.slice(0, length).join('/');
      const exists = this.#apply({ op: '_get', path: parent });
      const empty = /^(\d+|-)$/.test(keys[length] ?? '') ? [] : {};
      if (!exists && !this.#apply({ op: 'add', path: parent, value: empty })) return;
    }
    this.#apply({ op: 'add', path, value });
  }

  /** Whether the operation fitted. The library validates it, and refuses paths into prototypes. */
  #apply(operation: JsonObject): boolean {
    try {
      jsonPatch.applyOperation(this.value, operation as unknown as Operation, true);
      return true;
    } catch {
      return false;
    }
  }
}
