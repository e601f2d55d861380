/** What a reader can already find in a thread, wherever in it: runs and files move between turns. */
import { withoutQuery } from '../files/urls.ts';
import type {
  Answer,
  Image,
  Item,
  Report,
  Run,
  Source,
  Status,
  Step,
  Thread,
  ThreadFile,
  Turn,
} from '../model.ts';
import { sourceKey } from '../turn/sources.ts';
import { allSteps, filesIn } from '../work/walk.ts';
import { comparable, inlineText, isSameReport } from './sameness.ts';

export class ShownContent {
  readonly #keys = new Set<string>();
  /** Every answer, message, title and output, in its `comparable` form. */
  readonly #texts = new Set<string>();
  readonly #reports: Report[] = [];

  constructor({ turns, unplacedRuns, files }: Thread) {
    for (const turn of turns) this.addTurn(turn);
    for (const run of unplacedRuns) {
      this.#addResult(run);
      this.#addSteps(run.steps);
    }
    this.#add(files.flatMap(fileKeys));
    // An earlier copy may know a file by its handle alone.
    this.#add(files.flatMap(({ handleId }) => (handleId ? [`named:${handleId}`, `file:${handleId}`] : [])));
  }

  addTurn(turn: Turn): void {
    this.#addResult(turn);
    this.#addSteps(turn.steps);
    this.#add(filesIn(turn).flatMap(fileKeys));
    this.#add(turn.images.map(imageKey));
    for (const report of turn.reports) this.#reports.push(report);
  }

  hasText(text: string): boolean {
    const wanted = comparable(text);
    return wanted === '' || this.#texts.has(wanted);
  }

  /** An unfinished answer also counts as shown when a known text begins with it. */
  hasAnswer({ text }: Answer, status: Status): boolean {
    if (this.hasText(text)) return true;
    const start = comparable(text);
    return status.kind !== 'completed' && [...this.#texts].some((known) => known.startsWith(start));
  }

  hasSource(source: Source): boolean {
    return sourceKey(source) === '' || this.#keys.has(`source:${sourceKey(source)}`);
  }

  /** A file that is still named, but can no longer be downloaded, does not count as shown. */
  hasFile(file: ThreadFile): boolean {
    const [named = '', ...offered] = fileKeys(file);
    return offered.length === 0 ? this.#keys.has(named) : offered.some((key) => this.#keys.has(key));
  }

  hasImage(image: Image): boolean {
    return this.#keys.has(imageKey(image));
  }

  hasReport(report: Report): boolean {
    return this.#reports.some((known) => isSameReport(report, known));
  }

  /** For the kinds of item that are kept or dropped whole. */
  hasItem(item: Item): boolean {
    return itemKeys(item).every((key) => this.#keys.has(key));
  }

  #add(keys: string[]): void {
    for (const key of keys) this.#keys.add(key);
  }

  #addResult({ answer, sources }: Turn | Run): void {
    this.#texts.add(comparable(answer?.text ?? ''));
    this.#add(answer?.images.map(({ image }) => imageKey(image)) ?? []);
    this.#add(itemKeys({ kind: 'sources', sources }));
  }

  #addSteps(steps: Step[]): void {
    for (const { title, items } of allSteps(steps)) {
      this.#texts.add(comparable(title));
      for (const item of items) {
        this.#add(itemKeys(item));
        if (item.kind === 'text' || item.kind === 'code') this.#texts.add(comparable(item.text));
        if (item.kind !== 'run') continue;
        this.#addResult(item.run);
        this.#texts.add(comparable(item.run.headline)).add(comparable(item.run.prompt));
      }
    }
  }
}

/** All that a turn says, without what differs from one reading of it to the next. */
export function textsOf({ question, answer, sources, steps, reports }: Turn): unknown[] {
  return [question, answer?.text, sources.map(sourceKey), reports.map(inlineText), textsOfSteps(steps)];
}

export function textsOfSteps(steps: Step[]): unknown[] {
  const textsOfItem = (item: Item) =>
    item.kind === 'run'
      ? [item.run.prompt, item.run.answer?.text]
      : 'text' in item
        ? item.text
        : itemKeys(item);
  return allSteps(steps).map(({ title, items }) => [title, items.map(textsOfItem)]);
}

/** The key for being named, then those for its content: the two replies can give one file two ids. */
function fileKeys({ id, name, content }: ThreadFile): string[] {
  if (content.kind === 'unavailable') return [`named:${id}`];
  const body = content.kind === 'link' ? withoutQuery(content.url) : `${name}:${content.text}`;
  return [`named:${id}`, `file:${id}`, `body:${body}`];
}

function imageKey({ url }: Image): string {
  return `image:${url}`;
}

/** Without what changes as the work goes on, such as the ticks of a task list. */
function itemKeys(item: Item): string[] {
  switch (item.kind) {
    case 'sources':
      return item.sources.map((source) => `source:${sourceKey(source)}`);
    case 'images':
      return item.images.map(imageKey);
    case 'queries':
      return item.queries.map((query) => `query:${query}`);
    case 'pages':
      return item.urls.map((url) => `page:${url}`);
    case 'todos':
      return item.todos.map(({ text }) => `todo:${text}`);
    case 'table':
      return item.rows.map((row) => `row:${JSON.stringify(row)}`);
    case 'questions':
      return item.questions.map(({ text }) => `question:${text}`);
    case 'replies':
      return item.replies.map(({ answer }) => `reply:${answer}`);
    case 'unknown':
      return [`unknown:${item.name}`];
    default:
      return [];
  }
}
