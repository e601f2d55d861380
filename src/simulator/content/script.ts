import { inventFile, inventReport, uploadUrl } from './assets.ts';
import { seededUuid } from './ids.ts';
import type { AskedTurn, Mode, RunSpec, Source } from './specs.ts';

const COUNCIL = ['Alder Thinking', 'Birch Pro', 'Cedar High'];

export interface Run extends Required<RunSpec> {
  id: string;
  model: string;
}

/** All that happened in a turn, with nothing left open. Both forms of its entry are written from this. */
export type Script = ReturnType<typeof writeScript>;

export function defaultAnswer(question: string): string {
  return `An invented answer to "${question}".[1] A second source agrees.[2]`;
}

export function writeScript(id: string, time: number, mode: Mode, spec: AskedTurn) {
  const { question, clarify = [] } = spec;
  const report =
    spec.report ?? (mode === 'deep-research' && !spec.clarify ? defaultReport(question) : undefined);
  const members =
    spec.members ?? (mode === 'council' ? COUNCIL.map((name) => defaultMember(name, question)) : []);
  return {
    id,
    time,
    mode,
    question,
    answer: spec.answer ?? (spec.clarify ? '' : defaultAnswer(question)),
    sources: spec.sources ?? defaultSources(id),
    queries: spec.queries ?? [question],
    thought: spec.thought,
    files: (spec.files ?? []).map((file) => inventFile(id, time, file)),
    uploads: (spec.uploads ?? []).map((name) => (name.startsWith('https://') ? name : uploadUrl(id, name))),
    report: report && { ...inventReport(id, time, report), title: report.title },
    members: members.map((member) => completeRun(id, member)),
    subAgents: (spec.subAgents ?? []).map((agent) => completeRun(id, agent)),
    clarify,
  };
}

function completeRun(turnId: string, run: RunSpec): Run {
  const id = `toolu_${seededUuid(`${turnId} ${run.name}`).replaceAll('-', '').slice(0, 24)}`;
  const model = run.name.toLowerCase().replaceAll(' ', '_');
  return { prompt: '', queries: [], sources: [], ...run, id, model };
}

function defaultSources(id: string): Source[] {
  const path = id.slice(0, 8);
  return [
    { name: 'First source', url: `https://example.com/${path}`, snippet: 'What the first one says.' },
    { name: 'Second source', url: `https://example.org/${path}`, snippet: 'What the second one says.' },
  ];
}

function defaultReport(question: string) {
  return { title: 'Report', body: `# Report\n\nInvented findings on "${question}".[1]\n`, inline: true };
}

function defaultMember(name: string, question: string): RunSpec {
  return { name, answer: `What ${name} makes of "${question}".` };
}
