import { closeSync, openSync, readFileSync, readSync } from 'node:fs';

const FIRST_SIZE = 1 << 20;
const MAX_BYTES_PER_UNIT = 3;

/**
 * One buffer used over and over, for work on thousands of files where fresh memory for each would cost more
 * than reading it. What a method returns is valid until the next call.
 */
export class Scratch {
  #buffer = Buffer.allocUnsafeSlow(FIRST_SIZE);

  read(path: string): Buffer {
    const descriptor = openSync(path, 'r');
    try {
      const length = readSync(descriptor, this.#buffer, 0, this.#buffer.length, 0);
      if (length < this.#buffer.length) return this.#buffer.subarray(0, length);
      this.#buffer = Buffer.concat([readFileSync(descriptor), Buffer.alloc(1)]);
      return this.#buffer.subarray(0, -1);
    } finally {
      closeSync(descriptor);
    }
  }

  encode(text: string): Buffer {
    const needed = MAX_BYTES_PER_UNIT * text.length;
    if (needed > this.#buffer.length) this.#buffer = Buffer.allocUnsafeSlow(needed);
    return this.#buffer.subarray(0, this.#buffer.write(text));
  }
}
