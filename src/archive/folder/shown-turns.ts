/** The questions and answers that `conversation.md` shows, by which a damaged folder's thread is still known. */
import { join } from 'node:path';
import { readText } from '../../base/files.ts';
import { unescapeText } from '../../render/escape.ts';
import { EMPTY_TURN } from '../../thread/history/lost-parts.ts';
import type { Turn } from '../../thread/model.ts';
import { plainAnswer } from '../../thread/turn/answer.ts';
import { CONVERSATION } from '../layout.ts';
import { withoutSeal, withUnixLineEnds } from '../store/seal.ts';

/** A line of facts, the quoted question, and the rest. */
const TURN = /^\n\n.*\n\n((?:>.*\n)*)([\s\S]*)/;
const AFTER_ANSWER =
  /^(?:\*\*(?:Files|Sources(?: \(.*\))?)\*\*|## (?:Background work|Other files|Superseded))$/m;
const CITATION = /\[?\\\[(\d+)\\\]\]?/g;
const VERBATIM = /^(`{3,})text\n([\s\S]*)\n\1$/;

export function readShownTurns(folder: string): Turn[] {
  const markdown = withoutSeal(withUnixLineEnds(readText(join(folder, CONVERSATION)) ?? ''));
  const [, ...sections] = markdown.split(/^## Turn \d+$/m);
  return sections.map((section, index) => {
    const [, quoted = '', rest = ''] = TURN.exec(section) ?? [];
    const question = quoted.replace(/^> ?/gm, '').trim();
    return {
      ...EMPTY_TURN,
      number: index + 1,
      question: VERBATIM.exec(question)?.[2] ?? unescapeText(question),
      answer: plainAnswer(rest.split(AFTER_ANSWER, 1).join('').replace(CITATION, '[$1]').trim()),
    };
  });
}
