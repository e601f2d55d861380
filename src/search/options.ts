/** Tells the options of commands, like the `-rf` of `rm -rf`, from words that only have a dash before them. */
import { isEnglishFiller } from './languages.ts';

const DASHED = /-(?<=(?:^|[\s(["'`=])-)([a-zA-Z\d]+)/g;
const CODE = /```[\s\S]*?```|`[^`\n]+`/g;
/** A command or its argument, and then any options that come before this one. All are on one line. */
const COMMAND = /(?:^|\s)([^\s-]\S*)(?:[ \t]+-\S*[^\s,;])*[ \t]+$/;
/** The end of a clause, or the mark of a list, a quote, a heading or a table. */
const PROSE = /[,:;!?]\**$|\w[.)]\**$|^[*+>#|•–—]+$/;
const LONGEST_COMMAND = 200;

/** Those in code or after a command, and negative numbers. Without their dashes. */
export function optionsIn(text: string): string[] {
  const dashed = [...text.matchAll(DASHED)];
  if (dashed.length === 0) return [];
  const inCode = (text.match(CODE) ?? []).flatMap((code) => [...code.matchAll(DASHED)]);
  const inProse = dashed.filter(
    ({ index, 1: word = '' }) =>
      /^\d/.test(word) || endsInCommand(text.slice(Math.max(0, index - LONGEST_COMMAND), index)),
  );
  return [...new Set([...inCode, ...inProse].map(([, word = '']) => word.toLowerCase()))];
}

function endsInCommand(text: string): boolean {
  const word = COMMAND.exec(text.slice(text.lastIndexOf('\n') + 1))?.[1];
  return !!word && !PROSE.test(word) && !isEnglishFiller(word.toLowerCase());
}
