// Bundles both programs into dist/. Each command becomes a chunk that loads only when it runs.
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { build, transform } from 'esbuild';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const entryPoints = readdirSync('src', { recursive: true })
  .filter((file) => /^pplx-.*\.ts$|-worker\.ts$/.test(basename(file)))
  .map((file) => join('src', file));

rmSync('dist', { recursive: true, force: true });
const { metafile, outputFiles } = await build({
  entryPoints,
  outdir: 'dist',
  entryNames: '[name]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  metafile: true,
  write: false,
  logLevel: 'warning',
  external: [...Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }), 'bun:sqlite'],
  plugins: [
    { name: 'sqlite', setup: (bundler) => bundler.onResolve({ filter: /^node:sqlite$/ }, resolveSqlite) },
  ],
});

// esbuild splits only ES modules, but Node starts CommonJS in little more than half the time.
mkdirSync('dist');
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
for (const { path, text } of outputFiles) {
  if (text.includes('__esm('))
    throw new Error(`${path} sets exports late, which the footer below would miss.`);
  const { code } = await transform(text, {
    format: 'cjs',
    platform: 'node',
    target: 'node20.19',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.filename': '__filename', 'import.meta.dirname': '__dirname' },
    minifyWhitespace: true,
    // Plain values are quicker to reach than esbuild's getters.
    footer: 'module.exports = { ...module.exports };',
    logLevel: 'warning',
  });
  writeFileSync(path, code);
}

// What the reader sends to the browser.
await build({
  entryPoints: ['browser/reader.ts', 'styles/reader.css', 'styles/icon.svg'].map(
    (file) => `src/viewer/${file}`,
  ),
  outdir: 'dist/assets',
  entryNames: '[name]',
  bundle: true,
  loader: { '.svg': 'copy' },
  logLevel: 'warning',
});

for (const program of Object.values(manifest.bin)) chmodSync(program, 0o755);
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licences(metafile).join('\n\n\n'));

/** The cookie importer imports node:sqlite, which Node 20 lacks. undici requires it for a cache that we do not use. */
function resolveSqlite({ kind }) {
  return kind === 'require-call' ? { external: true } : { path: resolve('src/base/node-sqlite.ts') };
}

/** The licence of each bundled package. A missing text fails the build. */
function licences({ inputs }) {
  const files = Object.keys(inputs).filter((file) => file.includes('node_modules/'));
  const folders = new Set(files.map((file) => file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)[0]));
  return [...[...folders].map(licenceOf), ...new Set(files.flatMap(inlinedLicences))].sort();
}

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder, { recursive: true })
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(basename(file)) && !file.includes('node_modules'))
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  if (texts.length === 0) throw new Error(`${name} is bundled, but has no licence file.`);
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

/** The MCP server ships other packages inside its own files without their licences, so we keep those. */
function inlinedLicences(file) {
  const regions = readFileSync(file, 'utf8').matchAll(/^\/\/#region .*\/\.pnpm\/(@?[^@]+)@([\d.]+)/gm);
  return [...regions].map(
    ([, name, version]) =>
      `${name} ${version}\n\n${readFileSync(`scripts/licences/${name}.txt`, 'utf8').trim()}`,
  );
}
