// The baseline for work on raw files: one process that only reads and parses them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const root = process.argv[2];
const inside = (folder) => readdirSync(folder).map((name) => join(folder, name));

let bytes = 0;
for (const folder of inside(join(root, 'alice')).flatMap(inside)) {
  for (const file of inside(folder).filter((path) => /raw_\w+\.json$/.test(path))) {
    const text = readFileSync(file, 'utf8');
    bytes += text.length;
    JSON.parse(text);
  }
}
console.log(bytes);
