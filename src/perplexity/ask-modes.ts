/** The modes in which a question can be asked, and the models that stand for them. */
import { UsageError } from '../base/errors.ts';
import { asArray, asObject, asString, type JsonObject } from '../base/json.ts';

export const ASK_MODES = ['search', 'deep-research', 'council', 'study'] as const;
export type AskMode = (typeof ASK_MODES)[number];

/** Where an answer may search. */
export const SOURCES = ['web', 'scholar', 'social'] as const;
export type Source = (typeof SOURCES)[number];

/** Each mode's key in the catalogue's `default_models`, and its model when there is no catalogue. */
const MODE_MODELS: Record<AskMode, { key: string; builtIn: string }> = {
  search: { key: 'search', builtIn: 'pplx_pro' },
  'deep-research': { key: 'research', builtIn: 'pplx_alpha' },
  council: { key: 'agentic_research', builtIn: 'pplx_agentic_research' },
  study: { key: 'study', builtIn: 'pplx_study' },
};
const BUILT_IN_COUNCIL = ['gpt56_sol_thinking', 'claude50opusthinking', 'gemini31pro_high'];
const COUNCIL_SIZE = { min: 2, max: 3 };

/** The config's defaults, which stand in for what the catalogue does not name. */
export interface ModelDefaults {
  byMode: Partial<Record<AskMode, string | undefined>>;
  council: string[];
}

export function defaultModel(mode: AskMode, catalogue: JsonObject = {}, configured?: ModelDefaults): string {
  const { key, builtIn } = MODE_MODELS[mode];
  return asString(asObject(catalogue.default_models)[key]) || configured?.byMode[mode] || builtIn;
}

export function defaultCouncil(catalogue: JsonObject = {}, configured?: ModelDefaults): string[] {
  const listed = asArray(catalogue.agentic_research_compare_models).map(asString).filter(Boolean);
  const members = [listed, configured?.council ?? []].find(({ length }) => length >= COUNCIL_SIZE.min);
  return members?.slice(0, COUNCIL_SIZE.max) ?? BUILT_IN_COUNCIL;
}

/** A council of the wrong size is not refused by the service: its stream hangs. */
export function checkModels(mode: AskMode, wanted: string[] | undefined): void {
  if (mode !== 'council' || !wanted) return;
  const isRightSize = wanted.length >= COUNCIL_SIZE.min && wanted.length <= COUNCIL_SIZE.max;
  if (isRightSize && new Set(wanted).size === wanted.length) return;
  throw new UsageError(
    `A council needs ${COUNCIL_SIZE.min} or ${COUNCIL_SIZE.max} different models. \`pplx-ask models\` lists them.`,
  );
}

/** A search takes the first wanted model and a council all of them. The other modes offer no choice. */
export function chooseModels(
  mode: AskMode,
  wanted: string[] | undefined,
  catalogue: JsonObject | undefined,
  configured: ModelDefaults,
): { model: string; councilModels: string[] | undefined } {
  return {
    model: (mode === 'search' && wanted?.[0]) || defaultModel(mode, catalogue, configured),
    councilModels: mode === 'council' ? (wanted ?? defaultCouncil(catalogue, configured)) : undefined,
  };
}
