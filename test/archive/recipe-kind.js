// An invented kind of item, whole: a recipe whose steps the service can change. It has no guard of its own.
import { inputOf } from '../../src/archive/store/inputs.ts';
import { Records } from '../../src/archive/store/records.ts';
import { tryParseJson } from '../../src/base/json.ts';

const RAW = 'raw_recipe.json';
const stepsIn = (copy) => tryParseJson(String(copy.get(RAW)))?.steps ?? [];

const FORMAT = {
  names: [RAW],
  isUsable: (bytes) => Array.isArray(tryParseJson(String(bytes))?.steps),
  covers: (next, old) =>
    FORMAT.isUsable(old.get(RAW)) && stepsIn(old).every((step) => stepsIn(next).includes(step)),
};

export const replyOf = (...steps) => new Map([[RAW, Buffer.from(JSON.stringify({ steps }))]]);

export function recipeKind({ archive, ledgers, whenUnbacked }) {
  const [name, folder] = ['recipe', archive.path('recipe')];
  const records = new Records(folder, FORMAT, ledgers.of(name));
  const view = () => {
    const steps = [...new Set([records.current(), ...records.earlier()].flatMap(stepsIn))];
    const inputs = steps.map((step) => inputOf(step));
    const pages = new Map([['recipe.md', ['# Recipe', ...steps].join('\n\n')]]);
    return { pages, inputsOf: () => inputs, held: () => new Set(inputs) };
  };
  return [{ folder, name, sources: [{ records, name }], view, whenUnbacked }];
}
