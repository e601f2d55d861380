import { oneLine } from '../../base/text.ts';
import { refreshModelList } from '../../jobs/asking/models.ts';
import { explainFailure } from '../../jobs/fetch/request-failures.ts';
import { ASK_MODES, defaultCouncil, defaultModel } from '../../perplexity/ask-modes.ts';
import { fetchModels, modelsIn } from '../../perplexity/models.ts';
import type { Context } from '../context.ts';

export async function run(context: Context, { refresh }: { refresh?: boolean }): Promise<void> {
  const modelList = await context.archive
    .online((job) => (refresh ? refreshModelList(job) : fetchModels(job.session.service)), {
      storesNothing: true,
    })
    .catch((error) => {
      throw explainFailure(error, 'The list of models could not be fetched');
    });
  const models = modelsIn(modelList);
  const defaults = Object.fromEntries(ASK_MODES.map((mode) => [mode, defaultModel(mode, modelList)]));
  const council = defaultCouncil(modelList);
  context.print({ models, defaults, council }, () => [
    ...columns([['ID', 'NAME', 'MODE', 'PROVIDER'], ...models.map(Object.values)]),
    '',
    'Defaults:',
    ...columns(Object.entries({ ...defaults, council: council.join(',') })).map((line) => `  ${line}`),
  ]);
}

function columns(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => oneLine(cell, Infinity)));
  const widthOf = (column: number) => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join('  ')
      .trimEnd(),
  );
}
