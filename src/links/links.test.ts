import { dateTime, PluginExtensionPoints } from '@grafana/data';
import { config, setTemplateSrv } from '@grafana/runtime';

import { AdHocFilters } from '../../engine/query/ad-hoc';
import manifest from '../../plugin.json';
import { APP_ID, DATA_SOURCE_ID } from '../constants';
import { filterOf } from '../datasource/operators';

import { LINKS } from './links';

const datasource = { type: DATA_SOURCE_ID, uid: '$source' };
const usage = { solution: 'billing', stream: 'usage' };
const VARIABLES = { one: ['a,b'], two: ['a', 'b'], solution: 'my billing', source: ['east'] };

beforeEach(() =>
  setTemplateSrv({
    replace: (text, _, format) => text.replace(/\$(one|two|solution|source)/g, (_, name) => format(VARIABLES[name])),
  } as never)
);

function shown(target, context) {
  const links = LINKS.filter(({ targets }) => targets.includes(target)).flatMap((link) => {
    const overrides = link.configure ? link.configure(context) : {};
    return overrides ? [{ ...link, ...overrides }] : [];
  });
  return links.map(({ path }) => decodeURIComponent(path.replace(`/a/${APP_ID}/`, '')));
}

function linksOf(panel) {
  const timeRange = { from: dateTime(1000), to: dateTime(2000) };
  return shown(PluginExtensionPoints.DashboardPanelMenu, { timeRange, timeZone: 'utc', ...panel });
}

const menuOf = (panel) => linksOf(panel).map((path) => path.replace(/.datasource=east$/, ''));

test('plugin.json lists exactly the links that the app adds', () => {
  expect(manifest.extensions.addedLinks).toEqual(
    LINKS.map(({ title, description, targets }) => ({ title, description, targets }))
  );
});

test.each([
  ['Viewer', ['solutions']],
  ['Editor', ['solutions', 'new']],
])('the command palette of a user with the role %s has %j', (orgRole, expected) => {
  Object.assign(config.bootData.user, { orgRole });
  expect(shown(PluginExtensionPoints.CommandPalette, {})).toEqual(expected);
});

describe("a panel's menu", () => {
  test.each([
    [{ queryType: 'metrics' }, ['solutions']],
    [{ queryType: 'metrics', solutions: ['$two'] }, ['solutions']],
    [{ queryType: 'metrics', solutions: ['$__all'] }, ['solutions']],
    [{ queryType: 'metrics', solutions: ['$solution'], streams: ['s'] }, ['solutions/my billing/aggregation']],
    [
      { queryType: 'metrics', solutions: ['b'], streams: ['s'], functions: ['f'] },
      ['solutions/b/inspect?stream=s&function=f'],
    ],
    [{ queryType: 'sessions', ...usage, function: 'f' }, ['solutions/billing/inspect?stream=usage&function=f']],
    [{ queryType: 'resultValues', ...usage }, ['solutions/billing/results?stream=usage&from=1000&to=2000']],
    [
      { queryType: 'periodSoFar', ...usage },
      ['solutions/billing/inspect?stream=usage', 'solutions/billing/results?stream=usage'],
    ],
    [
      { queryType: 'kpis', solution: 'n', topology: 't', keys: ['$one'] },
      ['solutions/n/kpis?topology=t&search=a,b&from=1000&to=2000'],
    ],
    [
      { queryType: 'kpis', solution: 'n', topology: 't', level: 'site' },
      ['solutions/n/kpis?topology=t&list=site&from=1000&to=2000'],
    ],
    [
      { queryType: 'kpis', solution: 'n', topology: 't', level: 'site', parentLevel: 'land', parents: ['x'] },
      ['solutions/n/kpis?topology=t&list=land&search=x&from=1000&to=2000'],
    ],
    [{ queryType: 'sessions', solution: 'billing' }, []],
    [{ queryType: 'connectors' }, []],
    [{ queryType: 'sessions', ...usage, hide: true }, []],
    [{ queryType: 'sessions', ...usage, datasource: { type: 'prometheus' } }, []],
  ])('of %j leads to %j', (query, expected) => {
    expect(menuOf({ targets: [{ datasource, ...query }] })).toEqual(expected);
  });

  test('names the data source of the first query that leads to a page', () => {
    const targets = [
      { datasource, queryType: 'sessions' },
      { datasource: { ...datasource, uid: 'west' }, queryType: 'results', ...usage },
      { datasource, queryType: 'periodSoFar', ...usage },
    ];
    expect(linksOf({ targets })).toEqual([
      'solutions/billing/inspect?stream=usage&datasource=east',
      'solutions/billing/results?stream=usage&from=1000&to=2000&datasource=west',
    ]);
  });

  test('keeps the filters that fix one value', () => {
    const filters = [
      { field: 'one', values: ['$one'] },
      { field: 'two', values: ['$two'] },
      { field: 'all', values: ['$__all'] },
      { field: 'not', values: ['x'], exclude: true },
      { field: 'missing', values: [''] },
    ];
    expect(menuOf({ targets: [{ datasource, queryType: 'sessionValues', ...usage, filters }] })).toEqual([
      'solutions/billing/inspect?stream=usage&group={"one":"a,b","missing":""}',
    ]);
  });

  test('keeps the ad hoc filters that fix one value, if the query has applied them', () => {
    const targets = [{ refId: 'A', datasource, queryType: 'sessions', ...usage }];
    const filters = [
      { key: 'region', operator: '=', value: 'north' },
      { key: 'plan', operator: '!=', value: 'free' },
      { key: 'site', operator: '=', value: 'x' },
    ];
    const notices = new AdHocFilters([filterOf(filters[2])]).notices();
    expect(menuOf({ data: { request: { targets, filters }, series: [{ refId: 'A', meta: { notices } }] } })).toEqual([
      'solutions/billing/inspect?stream=usage&group={"region":"north"}',
    ]);
  });

  test('finds a query that leaves its data source to the panel', () => {
    const query = { queryType: 'metrics' };
    expect(
      menuOf({ targets: [query], data: { series: [], request: { targets: [{ ...query, datasource }] } } })
    ).toHaveLength(1);
  });

  test('is empty for a panel with no queries', () => {
    expect(menuOf({})).toEqual([]);
  });
});
