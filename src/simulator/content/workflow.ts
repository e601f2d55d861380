/** The workflow of a turn: its steps as the schematized reply tells them. */
import type { JsonObject } from '../../base/json.ts';
import { seededUuid, serviceTime } from './ids.ts';
import type { Run, Script } from './script.ts';
import type { Source } from './specs.ts';

const COMPLETED = 'WORKFLOW_COMPLETED';
const WORKFLOW_MODES: Record<string, string> = { 'deep-research': 'DEEP_RESEARCH', council: 'LLM_COUNCIL' };

export interface Step extends JsonObject {
  id: string;
  title: string;
  items: JsonObject[];
}

export function workflowOf(script: Script): JsonObject {
  const status = script.clarify.length > 0 ? 'WORKFLOW_AWAITING_USER' : COMPLETED;
  return { version: '1.0', status, mode: WORKFLOW_MODES[script.mode], steps: workflowSteps(script) };
}

export function workflowSteps(script: Script): Step[] {
  const { id, thought, members, subAgents, files, clarify } = script;
  const isComputer = script.mode === 'computer';
  const steps: Step[] = [];
  if (thought) steps.push(step(seededUuid(`${id} thought`), '', [textItem(thought, 'thought')]));
  steps.push(...searchSteps(id, script.queries, script.sources));
  if (members.length > 0) {
    const items = members.map((member) => workflowItem({ ...runWorkflow(member), mode: 'LLM_COUNCIL' }));
    steps.push(
      step(seededUuid(`${id} council`), `Asking ${members.length} models`, items, 'council_research'),
    );
  }
  for (const run of subAgents) {
    const anchor = { ...runWorkflow(run), steps: [], is_background_anchor: true };
    steps.push(step(`${run.id}:workflow`, '', [workflowItem(anchor)]));
  }
  if (isComputer && files.length > 0) {
    const shared = item('SOURCES', {
      sources_payload: { asset_uuids: files.map(({ asset }) => asset.uuid) },
    });
    steps.push(step(seededUuid(`${id} share`), 'Sharing the files', [shared], 'share_file'));
  }
  if (clarify.length > 0) steps.push(questionsStep(id, clarify));
  if (isComputer && script.answer) steps.push(answerStep(id, script.answer));
  return steps;
}

/** The steps of a sub-agent's own background entry. */
export function backgroundSteps(run: Run, time: number): Step[] {
  const payload = { ...runWorkflow(run), completed_at: `${serviceTime(time)}+00:00` };
  return [
    step(run.id, run.name, [], 'run_subagent'),
    step(`${run.id}:workflow`, '', [workflowItem(payload)]),
  ];
}

function runWorkflow({ id, name, model, prompt, queries, sources, answer }: Run): JsonObject {
  const steps = [...searchSteps(id, queries, sources), answerStep(id, answer)];
  return {
    id,
    status: COMPLETED,
    headline: name,
    model,
    objective_chunks: prompt ? [prompt] : undefined,
    steps,
  };
}

function searchSteps(id: string, queries: string[], sources: Source[]): Step[] {
  if (queries.length === 0) return [];
  const items = [
    item('QUERIES', { queries_payload: { queries } }),
    item('SOURCES', { sources_payload: { sources } }),
  ];
  return [step(seededUuid(`${id} search`), 'Searching the web', items, 'search_web')];
}

function questionsStep(id: string, questions: string[]): Step {
  const fields = questions.map((question) => ({ field_name: question, options: [], allow_free_text: true }));
  const asked = item('USER_QUESTIONS', { user_questions_payload: { title: 'Before I begin', fields } });
  return step(seededUuid(`${id} questions`), '', [asked], 'ask_user_question');
}

function answerStep(id: string, answer: string): Step {
  return step(`${id}:answer`, '', [textItem(answer, 'answer')]);
}

function step(id: string, title: string, items: JsonObject[], tool?: string): Step {
  return { id, status: COMPLETED, title, tool_name: tool, items };
}

function item(type: string, payload: JsonObject): JsonObject {
  return { id: '_0', type: `WORKFLOW_ITEM_${type}`, payload };
}

function textItem(text: string, variant: string): JsonObject {
  return item('TEXT', { text_payload: { text, variant } });
}

function workflowItem(workflow: JsonObject): JsonObject {
  return item('WORKFLOW', { workflow_payload: workflow });
}
