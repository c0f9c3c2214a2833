import { screen, waitFor } from '@testing-library/react';
import { LosslessNumber } from 'lossless-json';

import type { RemoteStatus, TopologyNode, TopologySummary } from '../../../engine/model/api/topologies';
import { paths } from '../../navigation/paths';
import { renderApp, tableText } from '../../testing/render';
import { page, status } from '../../testing/samples';
import { answer } from '../../testing/server';

const SUMMARY: TopologySummary = {
  name: 'health',
  levels: [
    { name: 'site', nodes: 2, history: false },
    { name: 'network', nodes: 1, history: false },
  ],
  kpis: ['key'],
  merges: false,
};

const node = (change: Partial<TopologyNode>): TopologyNode => ({
  ...{ level: 'network', id: '', key: '', label: 'network', path: [], updatedAt: null },
  ...{ kpis: { key: 7 }, coverage: { key: { gave: 3, ignored: 1 } }, leaves: 4, stale: 0, children: 0, missing: [] },
  ...change,
});
const ROOT = node({ children: 2 });
const SITES = [
  node({
    level: 'site',
    id: 'a/b&c',
    key: '<b>',
    label: '<b>',
    kpis: { key: new LosslessNumber('0.000333333333333333333333') },
    stale: 2,
    path: [ROOT],
  }),
  node({ level: 'site', id: 'x', key: 'x', label: 'x', kpis: { key: null }, missing: ['east'], path: [ROOT] }),
];

function open(summary = SUMMARY) {
  answer('topologies', page(summary));
  const asked = answer('nodes', ({ query }) => {
    const items = query.parent === '' ? SITES : [ROOT, ...SITES].filter(({ id }) => id === query.id);
    return { ...page(...items), total: items.length };
  });
  return { asked, ...renderApp(paths.solution('airline', 'kpis')) };
}

test("lists a root's children with what is counted, ignored, stale and missing", async () => {
  open();
  expect(await tableText('Below network')).toEqual([
    ['Node', 'key', 'Leaves'],
    ['<b>2 stalesite', '0.0003333333333333333333333 counted, 1 ignored', '4'],
    ['xNo answer from eastsite', 'No result3 counted, 1 ignored', '4'],
  ]);
});

test('the engine sorts by a KPI, and a link keeps the order and an odd id', async () => {
  const { user, asked } = open();
  await user.click(await screen.findByRole('button', { name: 'key' }));
  await user.click(await screen.findByRole('button', { name: 'key' }));

  await waitFor(() =>
    expect(asked.at(-1)?.query).toMatchObject({ sort: 'key', order: 'desc', parentLevel: 'network' })
  );
  expect(screen.getByRole('link', { name: '<b>' })).toHaveAttribute(
    'href',
    `${paths.solution('airline', 'kpis')}?sort=-kpis.key&topology=health&level=site&node=a%2Fb%26c&via=%5B%5B%22network%22%2C%22%22%5D%5D`
  );
});

test('a wide range of history shows the lowest sample beside the mean', async () => {
  const series = { ...ROOT, times: [1000], kpis: { key: [78.9] }, min: { key: [0] }, max: { key: [100] } };
  const asked = answer('history', { items: [series] });
  open({ ...SUMMARY, levels: SUMMARY.levels.map((level) => ({ ...level, history: true })) });

  expect(await screen.findByRole('list', { name: 'Legend' })).toHaveTextContent(
    'key, mean 78.9key, lowest 0key, highest 100'
  );
  expect(asked.at(-1)?.query).toMatchObject({ extremes: 'true' });
});

const SILENT: RemoteStatus = {
  ...{ name: 'east', url: 'https://east.example', state: 'silent', error: 'no answer in 10s' },
  ...{ askedAt: '2024-03-01T12:00:00Z', answeredAt: null, leaves: null, superseded: null },
};

test('shows a silent back end, and its answer after a merge', async () => {
  answer('remotes', { items: [SILENT] });
  const { user } = open({ ...SUMMARY, merges: true });
  expect((await tableText('Back ends'))[1]).toEqual([
    'east',
    'https://east.example',
    'Silent no answer in 10s',
    'Never',
    '–',
    '–',
  ]);

  const items = [
    { ...SILENT, state: 'ok' as const, error: null, answeredAt: '2024-03-01T12:01:00Z', leaves: 9, superseded: 2 },
  ];
  answer('merge', { items });
  answer('remotes', { items });
  await user.click(await screen.findByRole('button', { name: 'Merge now' }));
  expect(await screen.findByText('2024-03-01 12:01:00')).toBeVisible();
});

test('a Viewer is offered no merge', async () => {
  answer('status', status({ role: 'Viewer' }));
  answer('remotes', { items: [SILENT] });
  open({ ...SUMMARY, merges: true });
  await tableText('Below network');

  expect(screen.queryByRole('button', { name: 'Merge now' })).toBeNull();
});

test("a panel's link lists one level, and a node's link leaves that list", async () => {
  answer('topologies', page(SUMMARY));
  answer('nodes', ({ query }) => {
    const items = [ROOT, ...SITES].filter(({ level }) => level === query.level);
    return { ...page(...items), total: items.length };
  });
  renderApp(paths.solution('airline', 'kpis', { list: 'site' }));

  expect((await tableText('Matching nodes')).map(([name]) => name)).toEqual([
    'Node',
    ...SITES.map(() => expect.stringContaining('site in network')),
  ]);
  expect(screen.getByRole('button', { name: 'Remove the filter on level' })).toBeInTheDocument();
  expect(screen.getByRole('link', { name: 'x' })).not.toHaveAttribute('href', expect.stringContaining('list='));
});
