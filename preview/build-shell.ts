import { realpathSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import path from 'node:path';

import { build, type Plugin } from 'esbuild';

import { PROJECT_ROOT } from '../scripts/bundle';
import { SHARED_MODULES } from '../scripts/shared-modules';

const SCENES_PEERS = ['@grafana/e2e-selectors', '@grafana/i18n', '@grafana/schema', 'react-router-dom'];

/** The font files that Grafana's global styles ask for, and their equals on npm. */
const FONTS = {
  'inter/Inter-Regular': 'inter/files/inter-latin-400-normal',
  'inter/Inter-Medium': 'inter/files/inter-latin-500-normal',
  'inter/Inter-Italic': 'inter/files/inter-latin-400-italic',
  'inter/Inter-MediumItalic': 'inter/files/inter-latin-500-italic',
  'roboto/L0xTDF4xlVMF-BfR8bXMIhJHg45mwgGEFl0_3vrtSM1J-gEPT5Ese6hmHSh0mQ':
    'roboto-mono/files/roboto-mono-latin-400-normal',
};

/** Builds what the preview serves under /public, on the Grafana packages that are installed in `packagesDir`. */
export async function buildShell(outDir: string, packagesDir = PROJECT_ROOT): Promise<void> {
  await rm(outDir, { recursive: true, force: true });
  await build({
    absWorkingDir: packagesDir,
    plugins: [sharedModulesFrom(packagesDir)],
    entryPoints: {
      main: path.join(PROJECT_ROOT, 'preview/shell/main.tsx'),
      'editor.worker': 'monaco-editor/esm/vs/editor/editor.worker.js',
      'javascript.worker': 'monaco-editor/esm/vs/language/typescript/ts.worker.js',
      'json.worker': 'monaco-editor/esm/vs/language/json/json.worker.js',
    },
    outdir: path.join(outDir, 'build'),
    bundle: true,
    splitting: true,
    format: 'esm',
    minify: true,
    keepNames: true,
    loader: { '.ttf': 'file' },
    // With SystemJS's `define` in sight, UMD packages would register there and export nothing.
    define: { define: 'undefined', global: 'globalThis', 'process.env.NODE_ENV': '"production"' },
    logLevel: 'error',
  });

  const copies = {
    'build/img/icons': path.join(packagesDir, 'node_modules/@grafana/ui/dist/public/img/icons'),
    // @grafana/ui uses these icons without shipping them.
    'build/img/icons/unicons': path.join(PROJECT_ROOT, 'preview/assets'),
    'logo.svg': path.join(PROJECT_ROOT, 'src/img/logo.svg'),
  };
  for (const [to, from] of Object.entries(copies)) {
    await cp(from, path.join(outDir, to), { recursive: true });
  }
  for (const [to, from] of Object.entries(FONTS)) {
    await cp(path.join(PROJECT_ROOT, `node_modules/@fontsource/${from}.woff2`), path.join(outDir, `fonts/${to}.woff2`));
  }
}

/** Has all that lies outside that folder's packages, and Scenes, take Grafana's modules from there. */
function sharedModulesFrom(resolveDir: string): Plugin {
  const installed = realpathSync(path.join(resolveDir, 'node_modules'));
  const isGuest = (file: string): boolean =>
    file !== '' && (!file.startsWith(installed) || /@grafana\/(scenes|plugin-compat)\//.test(file));
  const filter = new RegExp(`^(${[...SHARED_MODULES, ...SCENES_PEERS].join('|')})(/|$)`);
  return {
    name: 'shared-modules',
    setup({ onResolve, resolve }) {
      onResolve({ filter }, ({ path: name, importer }) =>
        isGuest(importer)
          ? // Scenes wants react-router-dom 6, but only for what react-router has. The installed one is @grafana/ui's 5.
            resolve(name.replace('react-router-dom', 'react-router'), { resolveDir, kind: 'import-statement' })
          : undefined
      );
      // Its ES modules import names that older packages lack, which esbuild refuses. Its CommonJS only looks for them.
      onResolve({ filter: /^@grafana\/plugin-compat\// }, ({ path: name }) => ({ path: require.resolve(name) }));
    },
  };
}
