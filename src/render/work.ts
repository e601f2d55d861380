/** The steps of a turn, and the runs of sub-agents and council members among them. */
import type { Item, Question, Reply, Run, Source, Step, Todo } from '../thread/model.ts';
import { itemsIn } from '../thread/work/walk.ts';
import {
  bullets,
  codeBlock,
  codeSpan,
  escapeText,
  facts,
  heading,
  labelled,
  paragraphs,
  quote,
  quoteVerbatim,
  tableCell,
  webLink,
} from './escape.ts';
import { runLabel, statusLabel, stepStatusLabel } from './labels.ts';
import type { MarkdownPage } from './page.ts';

/** Where steps are shown: the page, what their `[n]` marks mean, and the level of their headings. */
interface StepContext {
  page: MarkdownPage;
  sources: Source[];
  level: number;
}

export const LAST_MESSAGE_NOTE = '*Nothing was marked as the answer. This was the last message:*';
export const NO_ANSWER_NOTE = '*No answer was recorded.*';

export function renderSteps(steps: Step[], context: StepContext): string {
  return paragraphs(steps.map((step) => renderStep(step, context)));
}

function renderStep(step: Step, context: StepContext): string {
  const { title, tool, items } = step;
  const mark = stepStatusLabel(step);
  const name = title.trim() && `**${escapeText(title)}**`;
  const header = facts([name, tool?.trim() && codeSpan(tool), mark && `*${escapeText(mark)}*`]);
  return paragraphs([header, ...items.map((item) => renderItem(item, context))]);
}

export function renderItem(item: Item, { page, sources, level }: StepContext): string {
  switch (item.kind) {
    case 'text':
      // Prose from a tool is someone else's text, whose marks are not this turn's citations.
      return page.markdown(item.text, item.role === 'prose' ? [] : sources, level);
    case 'code':
      return paragraphs([
        item.label.trim() && `${escapeText(item.label)}:`,
        codeBlock(item.text, item.language),
      ]);
    case 'queries':
      return `Searched for:\n\n${bullets(item.queries.map(escapeText))}`;
    case 'sources':
      return `Found:\n\n${bullets(item.sources.map((source) => page.source(source)))}`;
    case 'pages':
      return `Opened:\n\n${bullets(item.urls.map((url) => webLink('', url)))}`;
    case 'files':
      return `Files:\n\n${page.files(item.files)}`;
    case 'images':
      return paragraphs(item.images.map((image) => page.image(image)));
    case 'todos':
      return `${escapeText(item.title) || 'Tasks'}:\n\n${bullets(item.todos.map(renderTodo))}`;
    case 'table':
      return renderTable(item.columns, item.rows);
    case 'questions':
      return `${escapeText(item.title) || 'Questions for you'}:\n\n${renderQuestions(item.questions)}`;
    case 'replies':
      return renderReplies(item.replies, page);
    case 'run':
      return quote(renderRun(item.run, page, level));
    case 'unknown':
      return `Unknown ${item.what} ${codeSpan(item.name)}:\n\n${codeBlock(item.json, 'json')}`;
  }
}

function renderTodo({ text, status }: Todo): string {
  const isPlain = ['', 'PENDING', 'COMPLETED'].includes(status);
  const note = isPlain ? '' : ` (${status === 'IN_PROGRESS' ? 'in progress' : escapeText(status)})`;
  return `[${status === 'COMPLETED' ? 'x' : ' '}] ${escapeText(text)}${note}`;
}

function renderTable(columns: string[], rows: string[][]): string {
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), Math.max(columns.length, 1));
  const line = (cells: string[]) =>
    `| ${Array.from({ length: width }, (_, at) => tableCell(cells[at] ?? '')).join(' | ')} |`;
  return [line(columns), `|${' --- |'.repeat(width)}`, ...rows.map(line)].join('\n');
}

export function renderQuestions(questions: Question[]): string {
  const option = ({ title, description }: Question['options'][number]) =>
    `\n  - ${escapeText(description ? `${title}: ${description}` : title)}`;
  return bullets(
    questions.map(({ text, options }) => (escapeText(text) || 'Question') + options.map(option).join('')),
  );
}

export function renderReplies(replies: Reply[], page: MarkdownPage): string {
  return paragraphs(
    replies.map(({ question, answer, uploads }) =>
      paragraphs([
        question.trim() ? `Your reply to “${escapeText(question)}”:` : 'Your reply:',
        answer.trim() ? quoteVerbatim(answer) : '*Left blank.*',
        page.uploads(uploads),
      ]),
    ),
  );
}

/** A run's heading, model and status. */
export function renderRunHeader(run: Run, level: number, extraFact = ''): string {
  const mark = statusLabel(run.status);
  return paragraphs([
    heading(level, runLabel(run)),
    facts([
      run.model?.trim() && codeSpan(run.model),
      run.matchedByTime && 'matched to this turn by time',
      extraFact,
    ]),
    mark && `**${escapeText(mark)}.**`,
  ]);
}

export function renderRunResult({ answer, sources }: Run, page: MarkdownPage, level: number): string {
  if (!answer) return '';
  return paragraphs([
    answer.isLastMessage && LAST_MESSAGE_NOTE,
    page.answer(answer, sources, level + 1),
    labelled('Sources', page.numberedSources(sources)),
  ]);
}

/** A run in the foreground leaves its result on the step that started it, one of `turnSteps`. */
export function renderResultOnStep(run: Run, turnSteps: Step[], page: MarkdownPage, level: number): string {
  const start = turnSteps.filter(({ id }) => id && id === run.id);
  return paragraphs(itemsIn(start, 'text').map(({ text }) => page.markdown(text, run.sources, level)));
}

/** All of a run: prompt, steps and result. */
export function renderRun(run: Run, page: MarkdownPage, level: number): string {
  return paragraphs([
    renderRunHeader(run, level),
    labelled('Prompt', run.prompt.trim() && quoteVerbatim(run.prompt)),
    renderSteps(run.steps, { page, sources: run.sources, level: level + 1 }),
    labelled(run.kind === 'council' ? 'Answer' : 'Result', renderRunResult(run, page, level)),
  ]);
}
