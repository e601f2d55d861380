/** A merge that git could not finish leaves both sides in the file, between marker lines. */

const CONFLICT = /^<{7} .*\r?\n([\s\S]*?)^(?:\|{7}.*\r?\n[\s\S]*?^)?={7}\r?\n([\s\S]*?)^>{7} .*(?:\r?\n|$)/gm;

/** The text as each side had it. Undefined when it has no conflict. */
export function conflictSides(text: string): [ours: string, theirs: string] | undefined {
  const ours = text.includes('<<<<<<< ') ? text.replace(CONFLICT, '$1') : text;
  return ours === text ? undefined : [ours, text.replace(CONFLICT, '$2')];
}
