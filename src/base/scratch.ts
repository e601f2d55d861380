import { closeSync, openSync, readSync } from 'node:fs';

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
      // A network or synced drive may hand over less than was asked for, so only an empty read is the end.
      for (let length = 0; ; ) {
        if (length === this.#buffer.length) this.#buffer = Buffer.concat([this.#buffer], 2 * length);
        const got = readSync(descriptor, this.#buffer, length, this.#buffer.length - length, length);
        if (got === 0) return this.#buffer.subarray(0, length);
        length += got;
      }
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
