import type { Command } from 'commander';

/** Anything that starts with one dash, but for the two short flags. */
const EXCLUSION = /^-(?!-|v+$|h$)./;

/**
 * Adds what commander lacks: a long flag may be cut to any unambiguous start, a flag whose value is
 * optional does not swallow the subcommand that follows it, and `search` takes `-excluded` words.
 */
export function normalizeArguments(program: Command, words: string[]): string[] {
  const normal = [...words];
  const commandNamed = (word: string | undefined) =>
    program.commands.find((command) => command.name() === word);
  let command: Command | undefined;

  for (let index = 0; index < normal.length && normal[index] !== '--'; index++) {
    const word = normal[index] ?? '';
    const [, name, value = ''] = /^(--[^=]+)(=.*)?$/s.exec(word) ?? [];
    if (!name) {
      // Without the space, `-vanilla` would be the flags -v, -a and so on.
      if (command?.name() === 'search' && EXCLUSION.test(word)) normal[index] = ` ${word}`;
      command ??= commandNamed(word);
      continue;
    }
    const options = [...(command?.options ?? []), ...program.options];
    const candidates = options.filter(({ long }) => long?.startsWith(name));
    const option =
      candidates.find(({ long }) => long === name) ?? (candidates.length === 1 ? candidates[0] : undefined);
    if (!option) continue;

    const standsBeforeCommand = option.optional && !value && !command && commandNamed(normal[index + 1]);
    normal[index] = `${option.long}${standsBeforeCommand ? '=' : value}`;
    if (option.required && !value) index++;
  }
  return normal;
}
