/** conversation.md: the clean read, which shows or links everything that the thread holds. */
import { count, oneLine } from '../base/text.ts';
import type { Run, Superseded, Thread, ThreadFile, Turn } from '../thread/model.ts';
import { allSteps, itemsIn, runsIn } from '../thread/walk.ts';
import { codeSpan, escapeText, facts, heading, paragraphs, webLink } from './escape.ts';
import { renderFrontMatter } from './front-matter.ts';
import type { RenderInput } from './input.ts';
import { MODE_LABELS, runLabel, spaceLabel, statusLabel } from './labels.ts';
import type { Page } from './page.ts';
import { renderReport } from './report.ts';
import {
  ANSWER_LEVEL,
  renderAnswer,
  renderFilesAndSources,
  renderQuestion,
  renderReportLinks,
  turnFacts,
  turnPath,
} from './turn.ts';
import { renderRun, renderRunHeader, renderRunResult } from './work.ts';

/** A title can be a whole question. The front matter keeps all of it. */
const LONGEST_HEADING = 200;

function titleHeading(title: string): string {
  return heading(1, oneLine(title, LONGEST_HEADING) || 'Untitled');
}

export function renderConversation(input: RenderInput, page: Page): string {
  const { thread, superseded } = input;
  const replaced = new Set(superseded.map(({ replacedBy }) => replacedBy));
  return paragraphs([
    renderFrontMatter(input),
    titleHeading(input.title),
    renderOverview(input),
    ...thread.turns.map((turn) => renderTurn(turn, page, replaced.has(turn.number))),
    section(
      'Background work',
      'Nothing ties these sub-agent runs to a turn.',
      thread.unplacedRuns.map((run) => renderRun(run, page, ANSWER_LEVEL)),
    ),
    section('Other files', 'Nothing ties these files to a turn.', [page.files(unplacedFiles(thread))]),
    section(
      'Superseded',
      'The service no longer has what follows. It is kept from earlier exports.',
      superseded.map((earlier) => renderSuperseded(earlier, input, page)),
    ),
  ]);
}

function section(title: string, introduction: string, blocks: string[]): string {
  const content = paragraphs(blocks);
  return content && `## ${title}\n\n*${introduction}*\n\n${content}`;
}

function renderOverview({ thread, url, space, superseded }: RenderInput): string {
  const removed = superseded.filter(({ replacedBy }) => replacedBy === undefined).length;
  return paragraphs([
    facts([
      MODE_LABELS[thread.mode],
      space && `Space: ${escapeText(spaceLabel(space))}`,
      count(thread.turns.length, 'turn'),
      thread.sources.length > 0 && `[${count(thread.sources.length, 'source')}](sources.md)`,
      thread.turns.some(({ reports }) => reports.length > 0) && '[Report](report.md)',
      removed > 0 && `[${count(removed, 'removed turn')}](#superseded)`,
      url && webLink('Open in Perplexity', url),
    ]),
    thread.statusSummary && `**Status:** ${escapeText(thread.statusSummary)}`,
  ]);
}

function renderTurn(turn: Turn, page: Page, wasReplaced: boolean): string {
  const path = turnPath(turn.number);
  const unknown = new Set(itemsIn(allSteps(turn.steps), 'unknown').map(({ name }) => codeSpan(name)));
  return paragraphs([
    `## Turn ${turn.number}`,
    facts([turnFacts(turn), `[${turn.steps.length > 0 ? 'Work' : 'Details'}](${path})`]),
    renderQuestion(turn, page),
    renderOutcome(turn, page, ANSWER_LEVEL),
    renderReportLinks(turn, page),
    wasReplaced && '*This replaced [an earlier answer](#superseded).*',
    unknown.size > 0 &&
      `*Parts of a kind not known to the exporter are [shown as they came](${path}):* ${[...unknown].join(', ')}`,
    renderFilesAndSources(turn, page),
    ...turn.runs.map((run) => renderRunSummary(run, turn, page)),
  ]);
}

/** The answer, after those of the council members that it compares. */
function renderOutcome(turn: Turn, page: Page, level: number): string {
  if (turn.council.length === 0) return renderAnswer(turn, page, level);
  const members = turn.council.map((member) =>
    paragraphs([
      renderRunHeader(member, level),
      renderRunResult(member, page, level) || '*No answer was recorded.*',
    ]),
  );
  return paragraphs([...members, heading(level, 'Comparison'), renderAnswer(turn, page, level + 1)]);
}

function renderRunSummary(run: Run, turn: Turn, page: Page): string {
  // A run in the foreground leaves its result on the step that started it.
  const start = turn.steps.filter(({ id }) => id && id === run.id);
  const summary = itemsIn(start, 'text').map(({ text }) =>
    page.markdown(text, run.sources, ANSWER_LEVEL + 1),
  );
  const stopped = runsIn(allSteps(run.steps)).filter(({ status }) => status.kind !== 'completed');
  return paragraphs([
    renderRunHeader(run, ANSWER_LEVEL, `[Work](${turnPath(turn.number)})`),
    renderRunResult(run, page, ANSWER_LEVEL) || paragraphs(summary) || '*No result was recorded.*',
    ...stopped.map((nested) => escapeText(`${runLabel(nested)} · ${statusLabel(nested.status)}.`)),
  ]);
}

function renderSuperseded({ turn, replacedBy }: Superseded, { files }: RenderInput, page: Page): string {
  const level = ANSWER_LEVEL + 1;
  return paragraphs([
    heading(
      ANSWER_LEVEL,
      replacedBy === undefined
        ? `Removed turn (was turn ${turn.number})`
        : `Earlier answer in turn ${replacedBy}`,
    ),
    turnFacts(turn),
    renderQuestion(turn, page),
    renderOutcome(turn, page, level),
    ...turn.reports.map((report) => renderReport(report, turn, { page, files, level })),
    renderFilesAndSources(turn, page),
    ...turn.runs.map((run) => renderRun(run, page, level)),
  ]);
}

function unplacedFiles({ files, turns, unplacedRuns }: Thread): ThreadFile[] {
  if (files.length === 0) return [];
  const inRuns = itemsIn(allSteps(unplacedRuns.flatMap(({ steps }) => steps)), 'files');
  const inReplies = turns.flatMap(({ replies }) => replies.flatMap(({ uploads }) => uploads));
  const shown = new Set(
    [...turns, ...inRuns]
      .flatMap((holder) => holder.files)
      .concat(
        turns.flatMap(({ uploads }) => uploads),
        inReplies,
      ),
  );
  return files.filter((file) => !shown.has(file));
}
