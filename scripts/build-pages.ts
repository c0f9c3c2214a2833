import path from 'node:path';
import { promisify } from 'node:util';

import webpack, { type Configuration, type MultiStats } from 'webpack';

import { APP } from '../engine/grafana/layout';

import { PROJECT_ROOT } from './bundle';
import { SHARED_MODULES } from './shared-modules';

const PLUGINS = [
  { name: 'app', entry: './src/module', folder: 'dist' },
  { name: 'datasource', entry: './src/datasource/module', folder: 'dist/datasource' },
];

function configOf({ name, entry, folder }: (typeof PLUGINS)[number]): Configuration {
  return {
    name,
    mode: 'production',
    context: PROJECT_ROOT,
    entry,
    devtool: 'source-map',
    cache: {
      type: 'filesystem',
      cacheDirectory: path.join(PROJECT_ROOT, 'build/cache'),
      buildDependencies: { config: [__filename] },
    },
    externals: [...SHARED_MODULES],
    resolve: { extensions: ['.ts', '.tsx', '.js'] },
    module: {
      rules: [
        {
          test: /\.tsx?$/,
          loader: 'swc-loader',
          options: { jsc: { target: 'es2022', transform: { react: { runtime: 'automatic' } } } },
        },
      ],
    },
    performance: false,
    output: {
      path: path.join(PROJECT_ROOT, folder),
      filename: 'module.js',
      library: { type: 'amd' },
      uniqueName: `${APP.id}-${name}`,
      // Relative to Grafana's <base>, so that it holds under a sub-path too.
      publicPath: `public/plugins/${APP.id}/`,
      chunkFilename: 'chunks/[name].[contenthash].js',
      // Grafana serves a nested plugin under its own id, where the app's chunks are not.
      asyncChunks: name === 'app',
      // The rest of the folder is the backend's.
      clean: { keep: (file) => !file.startsWith('chunks') },
    },
  };
}

async function buildPages(): Promise<void> {
  const compiler = webpack(PLUGINS.map(configOf));
  const stats = await promisify<MultiStats | undefined>(compiler.run.bind(compiler))();
  await promisify(compiler.close.bind(compiler))();

  if (stats?.hasErrors() || stats?.hasWarnings()) {
    console.error(stats.toString('errors-warnings'));
    process.exitCode = 1;
  }
}

void buildPages();
