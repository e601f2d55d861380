/** The steps of a turn, and the runs of sub-agents and council members. */
import { html } from 'hono/html';
import { count } from '../../base/text.ts';
import type { Item, Run, Source, Step, Todo } from '../../thread/model.ts';
import { paragraphs, webLink } from '../escape.ts';
import { runLabel, statusLabel, stepStatusLabel } from '../labels.ts';
import { LAST_MESSAGE_NOTE, NO_ANSWER_NOTE, renderItem, renderResultOnStep } from '../work.ts';
import { codeBlock } from './markdown.ts';
import { type Content, facts, fold, type Html, list, notice } from './markup.ts';
import type { ThreadView } from './view.ts';

const HEADING_LEVEL = 4;

interface SubAgentOptions {
  open?: boolean;
  turnSteps?: Step[];
  /** What to say of a run that has no result. */
  absence?: string;
}

/** `shownElsewhere` are the runs that have a place of their own beside the answer. */
export function work(
  view: ThreadView,
  steps: Step[],
  sources: Source[],
  shownElsewhere: Run[] = [],
): Content {
  const elsewhere = new Set(shownElsewhere);
  const entries = steps.flatMap((step) => {
    const items = step.items.filter((item) => item.kind !== 'run' || !elsewhere.has(item.run));
    if (items.length === 0 && !step.title.trim()) return [];
    return html`${stepHeader(step)}${items.map((item) => stepItem(view, item, sources))}`;
  });
  return entries.length > 0 && fold('work', count(entries.length, 'step'), list('steps', entries));
}

function stepHeader(step: Step): Content {
  const { title, tool } = step;
  const mark = stepStatusLabel(step);
  const parts = [title.trim() && html`<b>${title}</b>`, tool?.trim() && html`<code>${tool}</code>`, mark];
  return parts.some(Boolean) && html`<div class="step-title">${facts(parts)}</div>`;
}

function stepItem(view: ThreadView, item: Item, sources: Source[]): Content {
  const { page } = view;
  switch (item.kind) {
    case 'code':
      return codeBlock(item.text, item.language, item.label || item.language);
    case 'queries':
      return list('queries', item.queries);
    case 'sources':
      return view.linkList(item.sources.map((source) => page.source(source)));
    case 'pages':
      return view.linkList(item.urls.map((url) => webLink('', url)));
    case 'files':
      return view.fileList(item.files);
    case 'todos':
      return html`${item.title}${list('todos', item.todos.map(todo))}`;
    case 'run':
      return subAgent(view, item.run);
    default: {
      const markdown = renderItem(item, { page, sources, level: HEADING_LEVEL });
      // Prose from a tool is someone else's text, whose marks are not this turn's citations.
      return view.prose(markdown, item.kind === 'text' && item.role !== 'prose' ? sources : []);
    }
  }
}

function todo({ text, status }: Todo): Html {
  const note = !['PENDING', 'COMPLETED'].includes(status) && status.toLowerCase().replaceAll('_', ' ');
  const box = html`<input type="checkbox" disabled ${status === 'COMPLETED' && 'checked'}>`;
  return html`<label>${box}${text}</label> ${facts([note])}`;
}

export function subAgent(
  view: ThreadView,
  run: Run,
  { open = false, turnSteps = [], absence = NO_ANSWER_NOTE }: SubAgentOptions = {},
): Html {
  const result = renderResultOnStep(run, turnSteps, view.page, HEADING_LEVEL);
  const summary = facts([
    html`<b>${runLabel(run)}</b>`,
    run.model,
    statusLabel(run.status),
    run.matchedByTime && 'matched to this turn by time',
  ]);
  const prompt = run.prompt.trim() && fold('prompt', 'Prompt', html`<p class="verbatim">${run.prompt}</p>`);
  return fold('run', summary, [prompt, runBody(view, run, result || absence)], { open });
}

export function council(view: ThreadView, members: Run[]): Content {
  const columns = members.map(
    (member) => html`<section class="member">
      <h3>${runLabel(member)}</h3>
      ${notice(statusLabel(member.status))}${runBody(view, member)}
    </section>`,
  );
  return members.length > 0 && html`<div class="council">${columns}</div><h3 class="label">Comparison</h3>`;
}

function runBody(
  view: ThreadView,
  { steps, answer, sources }: Run,
  inPlaceOfAnswer = NO_ANSWER_NOTE,
): Content {
  const result = paragraphs([
    answer?.isLastMessage && LAST_MESSAGE_NOTE,
    answer ? view.page.answer(answer, sources, HEADING_LEVEL) : inPlaceOfAnswer,
  ]);
  return [work(view, steps, sources), view.prose(result, sources), view.sourceList(sources)];
}
