// Bundles both programs into dist/. Each command becomes a chunk that loads only when it runs.
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const entryPoints = readdirSync('src', { recursive: true })
  .filter((file) => /^pplx-.*\.ts$|-worker\.ts$/.test(basename(file)))
  .map((file) => join('src', file));

rmSync('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints,
  outdir: 'dist',
  entryNames: '[name]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  metafile: true,
  logLevel: 'warning',
  external: [...Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }), 'bun:sqlite'],
  // The cookie importer asks for node:sqlite, which Node 20 lacks.
  alias: { 'node:sqlite': './src/base/node-sqlite.ts' },
  // Bundled CommonJS packages call require().
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
});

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
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', bundledPackages(metafile).map(licenceOf).join('\n\n\n'));

function bundledPackages({ inputs }) {
  const folders = Object.keys(inputs).flatMap(
    (file) => file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  return [...new Set(folders)].sort();
}

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}
