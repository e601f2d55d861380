/** The steps of a turn as the plain reply tells them, in an entry's `text`. */
import type { JsonObject } from '../../base/json.ts';
import type { Run, Script } from './script.ts';
import type { Source } from './specs.ts';
import { workflowSteps } from './workflow.ts';

export function plainSteps(script: Script): JsonObject[] {
  const { question, answer, sources } = script;
  const isComputer = script.mode === 'computer';
  // A computer turn's answer is in its workflow only.
  const final = isComputer ? { web_results: sources } : { answer, web_results: sources, chunks: [answer] };
  return [
    step('INITIAL_QUERY', { query: question }),
    ...(isComputer ? toolSteps(script) : researchSteps(script)),
    step('FINAL', { answer: JSON.stringify(final) }),
  ];
}

export function plainRunSteps({ sources }: Run): JsonObject[] {
  return [
    step('INITIAL_QUERY', { query: '' }),
    step('FINAL', { answer: JSON.stringify({ web_results: sources }) }),
  ];
}

function researchSteps({ thought, queries, sources, members, files, report, clarify }: Script): JsonObject[] {
  const steps = searchSteps(queries, sources);
  if (thought) steps.push(step('THOUGHT', { thought }));
  if (members.length > 0) steps.push(councilStep(members));
  for (const { name, caption, asset } of files) {
    const made = caption
      ? step('CREATE_CHART', { caption })
      : step('CODE', { script: `save(${JSON.stringify(name)})`, language: 'python' });
    steps.push({ ...made, assets: [asset] });
  }
  if (clarify.length > 0) {
    steps.push(
      step('RESEARCH_CLARIFYING_QUESTIONS', { questions: clarify.map((text) => ({ question_text: text })) }),
    );
  }
  if (report) {
    const { title, name, url, asset } = report;
    steps.push({ ...step('RESEARCH_ANSWER', { title, file_name: name, url }), assets: [asset] });
  }
  return steps;
}

function toolSteps(script: Script): JsonObject[] {
  return workflowSteps(script).flatMap(({ id, items, title }) => [
    step('ASI_TOOL_INPUT', { workflow_items: title ? items : [] }, id),
    step('ASI_TOOL_OUTPUT', { workflow_items: [] }, id),
  ]);
}

function searchSteps(queries: string[], sources: Source[]): JsonObject[] {
  if (queries.length === 0) return [];
  return [
    step('SEARCH_WEB', { queries: queries.map((query) => ({ engine: 'web', query, limit: 8 })) }),
    step('SEARCH_RESULTS', { web_results: sources }),
  ];
}

function councilStep(members: Run[]): JsonObject {
  const states = members.map(({ model, queries, sources, answer }) => [
    model,
    { model_id: model, status: 'completed', steps: searchSteps(queries, sources), answer_chunks: [answer] },
  ]);
  return {
    step_type: 'COUNCIL_RESEARCH',
    model_summaries: members.map(({ model }) => ({ model_id: model, status: 'completed' })),
    model_states: Object.fromEntries(states),
  };
}

function step(type: string, content: JsonObject, uuid = ''): JsonObject {
  return { step_type: type, content, uuid };
}
