import { cleanMarkdown, linkedCitations } from '../../src/render/markdown.ts';

/** All of a parsed thread that is not its content: what a sample must have in common with its original. */
export function shapeOf(thread) {
  const file = (each) => each && [thread.files.indexOf(each), each.type, each.version, each.content.kind];
  const citations = (text, sources) =>
    cleanMarkdown(text, { cite: linkedCitations(sources) }).match(/\\\[\d+\\\]/g);
  const work = ({ status, steps, answer, sources }) => ({
    status: status.kind,
    sources: sources.map(({ url, cited }) => [
      thread.sources.findIndex((each) => each.url === url),
      cited?.kind,
    ]),
    answer: answer && [answer.isLastMessage, answer.images.length, citations(answer.text, sources)],
    steps: steps.map((step) => [
      Boolean(step.title),
      Boolean(step.tool),
      step.status.kind,
      step.items.map(item),
    ]),
  });
  const run = (each) => ({ ...work(each), facts: [each.kind, each.matchedByTime, Boolean(each.prompt)] });
  const item = (each) =>
    each.kind === 'run'
      ? run(each.run)
      : [
          each.kind,
          each.role ?? each.what,
          Object.values(each)
            .filter(Array.isArray)
            .map(({ length }) => length),
        ];
  const turn = (each) => ({
    ...work(each),
    facts: [each.isNotice, Boolean(each.question), Boolean(each.variant)],
    counts: [each.council, each.runs, each.replies, each.openQuestions, each.images].map(
      ({ length }) => length,
    ),
    files: [each.uploads, each.files, ...each.reports.map(({ files }) => files)].map((list) =>
      list.map(file),
    ),
    reports: each.reports
      .flatMap(({ files }) => files)
      .map(({ content }) => citations(content.text ?? '', each.sources)),
  });
  return {
    mode: thread.mode,
    finished: thread.finished,
    turns: thread.turns.map(turn),
    unplacedRuns: thread.unplacedRuns.map(run),
    files: thread.files.map(file),
    sources: thread.sources.length,
    surprises: thread.surprises.map(({ kind }) => kind),
  };
}
