/** Shows an answer while it is made: the steps on stderr and, if it is `live`, its text on stdout. */
import { oneLine, printable } from '../base/text.ts';
import type { AskUpdate } from '../jobs/asking/inquiry.ts';
import { type AskResult, waitAdvice } from '../jobs/asking/result.ts';
import { threadUrl } from '../perplexity/urls.ts';
import { runLabel } from '../render/labels.ts';
import { outcomeOf, waitsForUser } from '../thread/live/outcome.ts';
import type { Question, Step, Turn } from '../thread/model.ts';
import type { Context } from './context.ts';

const LINE_LENGTH = 200;

export class AnswerView {
  readonly #said = new Set<string>();
  #shown = '';

  constructor(
    private readonly context: Context,
    private readonly live: boolean,
  ) {}

  readonly update = (update: AskUpdate): void => {
    const context = this.context;
    if (update.type === 'sending') {
      context.interruptionMessage = `Interrupted, perhaps after the question went out. ${update.advice}`;
    } else if (update.type === 'thread') {
      context.interruptionMessage = `Interrupted. ${waitAdvice(update.uuid)}`;
      context.progress.say(`Thread: ${threadUrl(update.uuid)}`);
    } else {
      this.#showTurn(update.turn);
    }
  };

  end({ status, questions }: AskResult): void {
    this.#showQuestions(questions);
    if (this.#shown && status !== 'answered')
      this.context.progress.say('The text above is not a whole answer.', 'WARNING');
  }

  #showTurn(turn: Turn): void {
    // A step that is reported late would land in the middle of the text.
    if (!this.#shown) for (const line of turn.steps.flatMap(stepLines)) this.#sayOnce(`· ${line}`);
    if (turn.status.kind === 'answering' && waitsForUser(turn)) {
      this.#showQuestions(turn.openQuestions);
      this.#sayOnce(
        'You can reply on the page of the thread. Without a reply, research usually goes on after a minute.',
      );
    }
    if (this.live) this.#showText(printable(turn.answer?.text ?? '').trim(), outcomeOf(turn) === 'answered');
  }

  /** What is on the screen cannot be taken back, so a text that has changed is shown anew once it is whole. */
  #showText(text: string, isWhole: boolean): void {
    const { progress } = this.context;
    if (withMarksSorted(text.slice(0, this.#shown.length)) !== withMarksSorted(this.#shown)) {
      if (!isWhole) return;
      progress.say('\nPerplexity has revised the text above. The whole answer:');
      this.#shown = '';
    }
    if (text && !this.#shown) progress.flow('\n');
    progress.flow(text.slice(this.#shown.length));
    this.#shown = text;
  }

  #showQuestions(questions: Question[]): void {
    for (const { text, options } of questions) {
      const choices = options
        .filter(({ title }) => title)
        .map(({ title }) => `    - ${oneLine(title, LINE_LENGTH)}`);
      this.#sayOnce([`Perplexity asks: ${oneLine(text, Infinity)}`, ...choices].join('\n'));
    }
  }

  #sayOnce(text: string): void {
    if (!this.#said.has(text)) this.context.progress.say(text);
    this.#said.add(text);
  }
}

/** The last event may list the sources of a sentence in another order, which revises nothing. */
function withMarksSorted(text: string): string {
  return text.replace(/(?:\[\d+\]){2,}/g, (marks) =>
    marks
      .split(/(?=\[)/)
      .sort()
      .join(''),
  );
}

function stepLines({ title, items }: Step): string[] {
  const details = items.flatMap((item) => {
    if (item.kind === 'queries') return item.queries.map((query) => `Searching: ${query}`);
    if (item.kind === 'pages') return item.urls.map((url) => `Reading: ${url}`);
    return item.kind === 'run' ? [`Working: ${runLabel(item.run)}`] : [];
  });
  return [title, ...details].map((line) => oneLine(line, LINE_LENGTH)).filter(Boolean);
}
