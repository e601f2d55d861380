const CLEAR_LINE = '\r\x1b[K';
const WRAP_OFF = '\x1b[?7l';
const WRAP_ON = '\x1b[?7h';
const REDRAW_INTERVAL = 250;

/** The last line of a terminal, redrawn in place below the ordinary output. */
export class StatusLine {
  #text: (() => string) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #drawn = '';

  /** `text` is asked again a few times a second, so it can count down. */
  show(text: () => string): void {
    this.#text = text;
    this.#timer ??= setInterval(() => this.#draw(), REDRAW_INTERVAL).unref();
    this.#draw();
  }

  printAbove(line: string): void {
    process.stderr.write(`${this.#drawn && CLEAR_LINE}${line}\n`);
    this.#drawn = '';
    this.#draw();
  }

  hide(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#text = undefined;
    this.#draw();
  }

  #draw(): void {
    const text = this.#text?.() ?? '';
    // With wrapping off the terminal cuts the line itself, and it alone knows how wide each character is.
    // The cursor rests at the start: at the right edge, an echoed ^C would wrap and strand the line.
    if (text !== this.#drawn) process.stderr.write(`${CLEAR_LINE}${WRAP_OFF}${text}${WRAP_ON}\r`);
    this.#drawn = text;
  }
}
