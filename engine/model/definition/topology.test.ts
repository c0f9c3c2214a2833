import { solutionSchema } from './solution';

const LEAF = { name: 'leaf', key: 'id' };
const REGION = { name: 'region', key: 'region' };
const SUM = { name: 'sum', op: 'sum', field: 'v' };
const TESTED = { ...SUM, parentLevel: 'region', where: 'v > parent.limit' };
const FED = [LEAF, { ...REGION, stream: 'readings' }];
const remotes = [{ name: 'east', url: 'https://east.example.com', secret: 'edge' }];

function mistakesOf(change: object) {
  const topologies = [
    { name: 't', stream: 'readings', levels: [LEAF, REGION, { name: 'all' }], kpis: [SUM], ...change },
  ];
  const { error } = solutionSchema.safeParse({ name: 's', streams: [{ name: 'readings' }], topologies });
  return error?.issues.map(({ path, message }) => `${path.slice(2).join('.')}: ${message}`) ?? [];
}

test('a plain topology and a front end are accepted', () => {
  expect([mistakesOf({}), mistakesOf({ stream: undefined, merge: { remotes } })]).toEqual([[], []]);
});

test.each<[object, string]>([
  [{ stream: 'reading' }, 'stream: there is no stream "reading"; did you mean "readings"?'],
  [{ stream: undefined }, 'stream: a topology needs a "stream"'],
  [{ levels: [{ name: 'all' }, LEAF] }, 'levels.0.key: the first level holds the leaves'],
  [{ levels: [LEAF, { name: 'all' }, REGION] }, 'levels.1.key: only the last level'],
  [
    { levels: [LEAF, { ...REGION, parent: 'up' }] },
    'levels.1.parent: "parent" names fields of the level\'s own "stream"',
  ],
  [
    { levels: [LEAF, { ...REGION, stream: 'readings', ownKey: ['a', 'b'] }] },
    'levels.1.ownKey: "ownKey" needs as many',
  ],
  [{ kpis: [{ ...SUM, over: 'regio' }] }, 'kpis.0.over: there is no level "regio"; did you mean "region"?'],
  [{ kpis: [{ name: 'n', op: 'count', ignoreValues: [-1] }] }, 'kpis.0.ignoreValues.0: a bare value tests'],
  [{ kpis: [{ ...SUM, defaultIf: 'stale' }] }, 'kpis.0.defaultIf: "defaultIf" says where the "defaultValue" is shown'],
  [{ kpis: [TESTED] }, 'kpis.0.parentLevel: the level "region" has no "stream"'],
  [{ kpis: [{ ...TESTED, parentLevel: 'regio' }] }, 'kpis.0.parentLevel: there is no level "regio"; did you mean'],
  [{ levels: FED, kpis: [{ ...TESTED, where: undefined }] }, 'kpis.0.where: "parentLevel" needs a "where"'],
  [{ levels: FED, kpis: [{ ...TESTED, over: 'leaf' }] }, 'kpis.0.parentLevel: "parentLevel" applies to an operation'],
  [{ levels: FED, kpis: [{ ...TESTED, field: 'parent.v' }] }, 'kpis.0.parentLevel: only "where" can read'],
  [
    { levels: FED, kpis: [TESTED], merge: { remotes, levels: ['leaf'] } },
    'merge.levels: the KPI "sum" reads the level',
  ],
  [{ kpis: [SUM, SUM] }, 'kpis.1.name: the name "sum" is used twice'],
  [{ history: { interval: '1s', retention: '52w' } }, 'history: retention / interval × maxNodes is at most'],
  [{ merge: {} }, 'merge.remotes: a merge needs "remotes"'],
  [
    { merge: { remotes: [{ name: 'east', url: 'https://east.example.com' }] } },
    'merge.remotes.0: "url" and "secret" go together',
  ],
  [
    { merge: { remotes: [{ ...remotes[0], url: 'https://me:word@example.com' }] } },
    'merge.remotes.0.url: an address has no user',
  ],
  [{ merge: { remotes, mergeResult: false } }, 'merge.mergeResult: without "mergeResult"'],
  [{ merge: { remotes, limitResult: { level: 'region' } } }, 'merge.limitResult: the level "region" has no "stream"'],
  [
    { merge: { remotes, levels: ['region'] }, kpis: [SUM, { ...SUM, name: 'most', over: 'leaf' }] },
    'merge.levels: the KPI "most" runs over "leaf"',
  ],
])('%j is refused', (change, mistake) => {
  expect(mistakesOf(change)).toEqual([expect.stringContaining(mistake)]);
});
