// Preloaded into the program: as on Windows, every file is held by a scanner at the first try to change it.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

const CODES = ['EPERM', 'EACCES', 'EBUSY'];
const held = new Set();

for (const name of ['renameSync', 'rmSync']) {
  const original = fs[name];
  fs[name] = (path, ...rest) => {
    if (held.has(path) || !fs.existsSync(path)) return original(path, ...rest);
    held.add(path);
    throw Object.assign(new Error('The file is in use'), { code: CODES[held.size % CODES.length], path });
  };
}
syncBuiltinESMExports();
