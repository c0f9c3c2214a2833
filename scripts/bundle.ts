import path from 'node:path';

import { build, type BuildOptions } from 'esbuild';

export const PROJECT_ROOT = path.resolve(__dirname, '..');

/** Bundles a Node program into one file. Paths are relative to the project's root. */
export async function bundle(entry: string, outfile: string, options: BuildOptions = {}): Promise<void> {
  await build({
    absWorkingDir: PROJECT_ROOT,
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    // It loads a native binary from its own folder.
    external: ['libsql'],
    // The Kafka client looks for files beside its modules, which a bundle does not have.
    alias: { '@platformatic/wasm-utils': '@platformatic/wasm-utils/bundled' },
    define: { 'import.meta.url': '__filename' },
    logLevel: 'warning',
    ...options,
  });
}

/** What CommonJS modules take for granted. */
const COMMON_JS_NAMES = [
  "import { createRequire as __createRequire } from 'node:module';",
  "import { dirname as __dirnameOf } from 'node:path';",
  "import { fileURLToPath as __pathOf } from 'node:url';",
  'const require = __createRequire(import.meta.url), __filename = __pathOf(import.meta.url), __dirname = __dirnameOf(__filename);',
].join(' ');

/** Bundles it into a folder instead, in parts: what it imports with `import()` is not even parsed until then. */
export function bundleInParts(entry: string, outdir: string): Promise<void> {
  return bundle(entry, '', {
    outdir,
    format: 'esm',
    splitting: true,
    outExtension: { '.js': '.mjs' },
    banner: { js: COMMON_JS_NAMES },
  });
}
