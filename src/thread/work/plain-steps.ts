/** Reads the steps in a plain entry's `text`. */
import { asArray, asObject, asObjects, asString, type JsonObject } from '../../base/json.ts';
import { withoutSignatures } from '../../base/signatures.ts';
import type { Item, Run, Step } from '../model.ts';
import { contentOf } from '../raw/entries.ts';
import { asId, asStrings, displayJson, unique, unknownItem } from '../raw/values.ts';
import { plainAnswer } from '../turn/answer.ts';
import type { EntryContext } from '../turn/entry-context.ts';
import { readImages } from '../turn/images.ts';
import { readSources } from '../turn/sources.ts';
import { COMPLETED, readStatus } from '../turn/status.ts';
import { MAX_RUN_DEPTH } from './walk.ts';
import { hasContent, readItems, readQuestion } from './workflow.ts';

type StepReader = (content: JsonObject, context: EntryContext) => Item[];

const shownElsewhere: StepReader = () => [];
const toolItems: StepReader = (content, context) => readItems(content.workflow_items, context);

const STEP_READERS = new Map<string, StepReader>([
  ['INITIAL_QUERY', shownElsewhere],
  ['FINAL', shownElsewhere],
  ['TERMINATE', shownElsewhere],
  ['RESEARCH_ANSWER', shownElsewhere],
  ['SEARCH_WEB', (content) => [{ kind: 'queries', queries: textsIn(content.queries, 'query') }]],
  ['SEARCH_RESULTS', (content) => [results(content)]],
  ['THOUGHT', (content) => [prose(asString(content.thought)), results(content)]],
  ['URL_NAVIGATE', (content) => [pages(content.urls)]],
  ['GET_URL_CONTENT', (content) => [pages(content.pages)]],
  ['ATTACHMENT', readAttachments],
  ['LOAD_SKILL', (content) => [listed('Skills asked for', content.skill_names)]],
  [
    'LOAD_SKILL_RESPONSE',
    (content) => [
      listed('Skills loaded', content.loaded_skills),
      listed('Skills that failed to load', content.failed_skills),
    ],
  ],
  ['CODE', readCode],
  ['CREATE_CHART', (content) => [listed('Chart', [content.caption])]],
  [
    'GENERATE_IMAGE_RESULTS',
    (content, context) => [
      { kind: 'images', images: readImages(content.image_results, context.registry, true) },
    ],
  ],
  [
    'RESEARCH_CLARIFYING_QUESTIONS',
    (content) => [
      {
        kind: 'questions',
        title: asString(content.title),
        questions: asObjects(content.questions).map(readQuestion),
      },
    ],
  ],
  ['COUNCIL_RESEARCH', readCouncil],
  ['ASI_TOOL_INPUT', toolItems],
  ['ASI_TOOL_OUTPUT', toolItems],
  [
    'MCP_TOOL_INPUT',
    (content) => [code(textsIn([content.app, content.tool_name]).join(': '), content.tool_args ?? {})],
  ],
  ['MCP_TOOL_OUTPUT', (content) => [code(textsIn(['Output', content.status]).join(': '), content.content)]],
]);

/** Neighbouring steps that serve one goal become one step, with the goal as its title. */
export function readPlainSteps(rawSteps: JsonObject[], goals: JsonObject[], context: EntryContext): Step[] {
  const titles = new Map(goals.map((goal) => [asId(goal.id), asString(goal.description)]));
  const unusedTitles = new Map(titles);
  const steps: Step[] = [];
  let previousGoal: string | undefined;
  for (const [index, raw] of rawSteps.entries()) {
    const type = asString(raw.step_type);
    const content = contentOf(raw);
    const goal = asId(content.goal_id);
    const title = titles.get(goal) ?? '';
    const read = STEP_READERS.get(type);
    const items = read ? read(content, context).filter(hasContent) : [unknownItem('step', type, raw)];
    const id = asString(raw.uuid);
    const previous = steps.at(-1);
    if (items.length === 0 && read !== toolItems) continue;
    unusedTitles.delete(goal);
    const isNewCall =
      type === 'ASI_TOOL_INPUT' || (read === toolItems && items.length > 0 && id !== previous?.id);
    if (previous && goal === previousGoal && !isNewCall) previous.items = previous.items.concat(items);
    else if (items.length === 0 && isNarration(raw, rawSteps[index + 1])) steps.push(narration(title));
    else steps.push({ ...newStep(title, items), id });
    previousGoal = goal;
  }
  const unused = [...unusedTitles.values()].filter(Boolean);
  return steps.concat(unused.map((title) => newStep(title, [])));
}

export function newStep(title: string, items: Item[]): Step {
  return { id: '', title, tool: undefined, status: COMPLETED, items };
}

/** The two otherForms of a tool call share an id. Those of an empty pair that stands for a message do not. */
function isNarration(input: JsonObject, output: JsonObject | undefined): boolean {
  const id = asString(input.uuid);
  return input.step_type === 'ASI_TOOL_INPUT' && !id.startsWith('toolu_') && (!id || id !== output?.uuid);
}

export function narration(text: string): Step {
  return newStep('', text ? [{ kind: 'text', role: 'narration', text }] : []);
}

/** From a list of strings, or of objects that hold the string under `key`. */
function textsIn(list: unknown, key = 'name'): string[] {
  return asStrings(asArray(list).map((value) => (typeof value === 'string' ? value : asObject(value)[key])));
}

function prose(text: string): Item {
  return { kind: 'text', role: 'prose', text };
}

function listed(label: string, list: unknown): Item {
  const names = textsIn(list).join(', ');
  return prose(names && `${label}: ${names}`);
}

function results(content: JsonObject): Item {
  return { kind: 'sources', sources: readSources(content.web_results) };
}

function pages(list: unknown): Item {
  return { kind: 'pages', urls: textsIn(list, 'url').map(withoutSignatures) };
}

function code(label: string, value: unknown, language = ''): Item {
  return { kind: 'code', label, language, text: displayJson(value ?? '') };
}

/** Uploads are shown with the question, which leaves the pages that it named. */
function readAttachments(content: JsonObject, context: EntryContext): Item[] {
  return [pages(textsIn(content.attachments, 'url').filter((url) => !context.registry.at(url)))];
}

function readCode(content: JsonObject): Item[] {
  return [
    code('', content.script, asString(content.language)),
    code('Output', content.stdout || content.output),
    code('Error output', content.stderr),
    code('Error', content.error || ''),
  ];
}

function readCouncil(content: JsonObject, context: EntryContext): Item[] {
  if (context.depth >= MAX_RUN_DEPTH) return [unknownItem('step', 'COUNCIL_RESEARCH', content)];
  const states = asObject(content.model_states);
  return unique(textsIn(content.model_summaries, 'model_id').concat(Object.keys(states))).map((model) => {
    const state = asObject(states[model]);
    const run: Run = {
      kind: 'council',
      id: '',
      headline: '',
      model,
      prompt: '',
      status: readStatus(state.status, context.lockedReason),
      completedAt: undefined,
      matchedByTime: false,
      steps: readPlainSteps(asObjects(state.steps), [], { ...context, depth: context.depth + 1 }),
      answer: plainAnswer(asStrings(state.answer_chunks).join('')),
      sources: [],
    };
    return { kind: 'run', run };
  });
}
