/** What the differences between an item's pages and its records mean to the user. */
import { conflictSides } from '../../base/git-conflicts.ts';
import type { Difference, View } from './compare.ts';
import { findDifferences } from './compare.ts';
import type { Item } from './item.ts';
import type { Problem } from './problem.ts';
import { damaged, harmless, OUTDATED } from './problem.ts';
import { isUnbacked, planWrites } from './publish.ts';
import { namedInputs, withUnixLineEnds } from './seal.ts';

/** `known` are the problems of the records. A page that says more than they do is a problem only if none explains it. */
export async function pageProblems(item: Item, known: Problem[]): Promise<Problem[]> {
  const view = await item.view();
  const { writes, left } = planWrites(findDifferences(item.folder, view), view, item.whenUnbacked);
  const isExplained = known.some(({ damage }) => damage?.kind === 'raw');
  const unexplained = isExplained ? [] : left.filter(isUnbacked).slice(0, 1);
  const fix = view.isExact ? 'fetch' : 'offline';
  return [
    ...unexplained.map(({ path }) =>
      damaged('raw', item.name, path, 'shows text that no raw file holds any more', fix),
    ),
    ...writes.flatMap((difference) => pageProblem(item.name, view, difference) ?? []),
  ];
}

function pageProblem(folder: string, view: View, difference: Difference): Problem | undefined {
  const { path, found, existing } = difference;
  const note = (problem: string) => damaged('markdown', folder, path, problem, 'offline');
  if (found === 'cut' || found === 'unsealed') return note('was cut short, or edited by hand');
  if (found === 'edited') {
    if (conflictSides(String(existing))) return note('has a merge conflict');
    // The edit may have been made in an older page, as on a machine that was behind.
    const isBehind = view.isExact || view.inputsOf(path).some((input) => !existing?.includes(input));
    return isBehind && !difference.isOnlyEdited
      ? note('differs from what the raw files give, and was edited by hand')
      : harmless({ ...note('was edited by hand'), fix: 'user' });
  }

  if (found === 'outdated') return view.isExact ? OUTDATED : undefined;
  // A page that only lists other things may lag behind them until the next sync.
  const named = existing ? namedInputs(withUnixLineEnds(existing.toString())) : [];
  const lacksInput = named && view.inputsOf(path).some((input) => !named.includes(input));
  if (!view.isExact && (!lacksInput || view.mayBeUnwritten)) return undefined;
  return note(found === 'missing' ? 'is missing' : 'differs from what the raw files give');
}
