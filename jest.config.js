const { availableParallelism } = require('node:os');

const swc = ['@swc/jest', { jsc: { target: 'es2022', transform: { react: { runtime: 'automatic' } } } }];

const ENGINE_PACKAGES = [
  'temporal-polyfill',
  'temporal-utils',
  'temporal-spec',
  'p-retry',
  'is-network-error',
  'cookie',
  'hyparquet',
  'hyparquet-compressors',
  'hyparquet-writer',
  'hysnappy',
  'file-type',
  'strtok3',
  'token-types',
  'uint8array-extras',
  '@tokenizer/inflate',
  '@borewit/text-codec',
  '@exodus/bytes',
  'numfmt',
];

/** Jest runs CommonJS, so packages that ship only ES modules have to be transformed too. */
const transforming = (...packages) => ({
  transform: { '\\.(m?js|tsx?)$': swc },
  transformIgnorePatterns: [`node_modules/(?!(${[...ENGINE_PACKAGES, ...packages].join('|')})/)(?!.*\\.mjs$)`],
});

const onNode = (...packages) => ({
  testEnvironment: '<rootDir>/tests/jest/environment.ts',
  setupFilesAfterEnv: ['<rootDir>/tests/jest/compare-bytes.ts'],
  ...transforming(...packages),
});

/** Two projects: one runs each file alone, for `npx jest FILE`, and one runs them all faster, for `npm test`. */
const aloneAndInShares = (name, files, settings, sharedSetUp = []) => [
  { ...settings, displayName: name, testMatch: [`<rootDir>/${files}`] },
  {
    ...settings,
    displayName: `${name}-shares`,
    testMatch: [`<rootDir>/tests/jest/shares/${name}-*.ts`],
    globals: { TEST_FILES: files },
    setupFilesAfterEnv: [...settings.setupFilesAfterEnv, ...sharedSetUp],
  },
];

module.exports = {
  testTimeout: 60_000,
  maxWorkers: Math.max(2, availableParallelism() - 1),
  projects: [
    ...aloneAndInShares('engine', '{engine,preview,scripts,provisioning}/**/*.test.ts', onNode(), [
      '<rootDir>/tests/jest/engine-hooks.ts',
    ]),
    ...aloneAndInShares('pages', 'src/**/*.test.{ts,tsx}', {
      testEnvironment: 'jest-fixed-jsdom',
      setupFilesAfterEnv: ['<rootDir>/src/testing/setup.ts'],
      moduleNameMapper: { '\\.css$': '<rootDir>/src/testing/styleSheet.ts' },
      ...transforming(
        '@react-hookz/web',
        '@wojtekmaj/date-utils',
        'mimic-function',
        'memoize',
        'get-user-locale',
        'react-calendar',
        'marked',
        '@ver0/deep-equal',
        'rettime',
        'until-async',
        '@open-draft/deferred-promise'
      ),
    }),
    { displayName: 'simulation', testMatch: ['<rootDir>/tests/simulation/**/*.test.ts'], ...onNode() },
    {
      displayName: 'processes',
      testMatch: ['<rootDir>/tests/processes/**/*.test.ts'],
      globalSetup: '<rootDir>/tests/processes/testing/build-command.ts',
      ...onNode(),
    },
    {
      displayName: 'faults',
      testMatch: ['<rootDir>/tests/faults/**/*.test.ts'],
      globalSetup: '<rootDir>/tests/processes/testing/build-command.ts',
      ...onNode(),
    },
    {
      displayName: 'cluster',
      testMatch: ['<rootDir>/tests/cluster/**/*.test.ts'],
      globalSetup: '<rootDir>/tests/cluster/servers/setup.ts',
      ...onNode(),
    },
    {
      displayName: 'senders',
      testMatch: ['<rootDir>/tests/senders/**/*.test.ts'],
      globalSetup: '<rootDir>/tests/processes/testing/build-command.ts',
      // It loads Node's http with import().
      ...onNode('@opentelemetry/otlp-exporter-base'),
    },
    { displayName: 'install', testMatch: ['<rootDir>/tests/install/**/*.test.ts'], ...onNode() },
    {
      displayName: 'data',
      testMatch: ['<rootDir>/tests/data/**/*.test.ts'],
      globalSetup: '<rootDir>/tests/processes/testing/build-command.ts',
      ...onNode(),
    },
  ],
};
