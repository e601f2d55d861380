/** All the work that one entry records, from both replies. */
import { asString, isObject, type JsonObject } from '../../base/json.ts';
import type { Item, Step } from '../model.ts';
import type { Entry } from '../raw/entries.ts';
import { unknownItem } from '../raw/values.ts';
import { SEGMENT_USAGE } from '../turn/answer.ts';
import type { EntryContext } from '../turn/entry-context.ts';
import { imagesInBlock } from '../turn/images.ts';
import { readSources } from '../turn/sources.ts';
import { newStep, readPlainSteps } from './plain-steps.ts';
import { topUp } from './top-up.ts';
import { runsIn } from './walk.ts';
import { hasContent, readWorkflow } from './workflow.ts';

/** Blocks that are read elsewhere, and those that only steer the web page. */
const KNOWN_USAGES = new Set([
  'ask_text',
  'web_results',
  'plan',
  'pro_search_steps',
  'workflow_root',
  'unified_assets',
  'answer_tabs',
  'pending_followups',
  'sources_answer_mode',
]);

export function readWork(entry: Entry, context: EntryContext): Step[] {
  const plain = readPlainSteps(entry.steps, entry.goals(), context);
  const workflow = readWorkflow(entry.workflow, context);
  // Only the workflow nests runs and names tools; for a search, the plain steps say more.
  const workflowLeads =
    isComputerWork(entry) || runsIn(workflow).length > 0 || !plain.some(({ items }) => items.length > 0);
  const steps = workflowLeads ? topUp(workflow, plain) : topUp(plain, workflow);
  const extraResults = entry.finals.map(
    (final): Item => ({ kind: 'sources', sources: readSources(final.extra_web_results) }),
  );
  const unknownBlocks = entry.blocks
    .filter((block) => !isKnown(block, context))
    .map((block) => unknownItem('block', block.intended_usage, block));
  const rest = [newStep('Also consulted', extraResults.filter(hasContent)), newStep('', unknownBlocks)];
  const filled = rest.filter(({ items }) => items.length > 0);
  return topUp(steps, filled);
}

export function isComputerWork(entry: Entry): boolean {
  return entry.text('search_mode').toUpperCase() === 'ASI' || entry.stepsOfType('ASI_TOOL_INPUT').length > 0;
}

function isKnown(block: JsonObject, context: EntryContext): boolean {
  const usage = asString(block.intended_usage);
  if (KNOWN_USAGES.has(usage) || SEGMENT_USAGE.exec(usage)?.[2] === 'markdown') return true;
  if (usage.endsWith('_answer_mode') && Object.values(block).filter(isObject).every(hasOnlyFlags))
    return true;
  return imagesInBlock(block, context.registry) !== undefined;
}

/** The block for a tab such as "Images" is sent even with nothing in it but flags and constants. */
function hasOnlyFlags(body: JsonObject): boolean {
  return Object.values(body).every((value) =>
    typeof value === 'string' ? /^[A-Z_]*$/.test(value) : Object.keys(value ?? {}).length === 0,
  );
}
