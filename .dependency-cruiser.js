/** The core's lowest folders, which know nothing of definitions in force, sessions or streams. */
const BASE = ['values', 'time', 'batch', 'state', 'expressions', 'accumulators', 'periods', 'exchange'];
const CORE = [...BASE, 'decode', 'plan', 'results', 'sessions', 'operators', 'topology', 'streams', 'solution'];
const PURE = ['model', ...CORE];

/** What each folder of the engine may import, besides itself. */
const ENGINE_LAYERS = {
  model: [],
  ...Object.fromEntries(CORE.map((folder) => [folder, PURE])),
  ...Object.fromEntries(BASE.map((folder) => [folder, ['model', ...BASE]])),
  batch: ['model', ...BASE, 'results'],
  store: [],
  sandbox: PURE,
  formats: PURE,
  client: [...PURE, 'formats'],
  query: PURE,
  partition: [...PURE, 'store', 'query'],
  services: [...PURE, 'store', 'formats', 'client', 'query', 'partition'],
  connectors: [...PURE, 'store', 'formats', 'client', 'partition', 'services'],
  api: [...PURE, 'store', 'formats', 'query', 'partition', 'services', 'connectors'],
};

const NODE_MODULE = { dependencyTypes: ['core'] };

module.exports = {
  forbidden: [
    ...Object.entries(ENGINE_LAYERS).map(([folder, allowed]) => ({
      name: `${folder}-imports-only-lower-layers`,
      severity: 'error',
      from: { path: `^engine/${folder}/` },
      to: { path: '^engine/', pathNot: `^engine/(${[folder, ...allowed].join('|')})/` },
    })),
    {
      name: 'a-single-engine-loads-no-cluster',
      severity: 'error',
      from: { pathNot: '^engine/(cluster|store/postgres)/' },
      to: { path: '^engine/(cluster|store/postgres)/', dynamic: false },
    },
    {
      name: 'core-does-no-io',
      severity: 'error',
      from: { path: `^engine/(${PURE.join('|')})/`, pathNot: '^engine/decode/threads/' },
      to: { ...NODE_MODULE, pathNot: '^(node:)?(buffer|crypto|zlib)$' },
    },
    {
      name: 'engine-knows-no-pages',
      severity: 'error',
      from: { path: '^engine/' },
      to: { path: '^(src|preview)/' },
    },
    {
      name: 'pages-share-only-the-model-and-the-readers',
      comment: 'Uploads are cut, and numbers parsed, by the same code as in the engine.',
      severity: 'error',
      from: { path: '^src/' },
      to: { path: '^(engine|preview)/', pathNot: '^engine/(model|formats|decode|batch|values)/' },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.test\\.tsx?$|/testing/' },
    tsPreCompilationDeps: true,
  },
};
