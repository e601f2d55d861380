import type { Command } from 'commander';

/** Anything that starts with one dash, but for the two short flags. */
const EXCLUSION = /^-(?!-|v+$|h$)./;
/** Several words, a question mark, a script that needs no spaces, or `-`. One plain word may be a mistyped command. */
const QUESTION = /\S\s+\S|[?\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]|^-$/u;

/**
 * Adds what commander lacks: a long flag may be cut to any unambiguous start, a flag whose value is optional does
 * not swallow the subcommand that follows it, `search` takes `-excluded` words, and a question needs no `ask`.
 */
export function normalizeArguments(program: Command, words: string[]): string[] {
  const asQuestion = commandNamed(program, 'ask') && scan(program, ['ask', ...words]);
  return asQuestion && QUESTION.test(asQuestion.operands[1] ?? '')
    ? asQuestion.normal
    : scan(program, words).normal;
}

/** `operands` are the words that are neither a flag nor the value of one. */
function scan(program: Command, words: string[]): { normal: string[]; operands: string[] } {
  const normal = [...words];
  const operands: string[] = [];
  let command: Command | undefined;
  let index = 0;

  for (; index < normal.length && normal[index] !== '--'; index++) {
    const word = normal[index] ?? '';
    const [, name, value = ''] = /^(--[^=]+)(=.*)?$/s.exec(word) ?? [];
    if (!name) {
      // Without the space, `-vanilla` would be the flags -v, -a and so on.
      if (command?.name() === 'search' && EXCLUSION.test(word)) normal[index] = ` ${word}`;
      if (!/^-./.test(word)) operands.push(word);
      command ??= commandNamed(program, word);
      continue;
    }
    const options = [...(command?.options ?? []), ...program.options];
    const candidates = options.filter(({ long }) => long?.startsWith(name));
    const option =
      candidates.find(({ long }) => long === name) ?? (candidates.length === 1 ? candidates[0] : undefined);
    if (!option) continue;

    const next = normal[index + 1] ?? '-';
    const isCommandNext = commandNamed(program, next) !== undefined;
    const standsBeforeCommand = option.optional && !value && !command && isCommandNext;
    normal[index] = `${option.long}${standsBeforeCommand ? '=' : value}`;
    const takesNext = option.required || (option.optional && !isCommandNext && !next.startsWith('-'));
    if (takesNext && !value) index++;
  }
  return { normal, operands: [...operands, ...normal.slice(index + 1)] };
}

function commandNamed(program: Command, word: string): Command | undefined {
  return program.commands.find((command) => command.name() === word);
}
