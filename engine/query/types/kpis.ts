import { Problem } from '../../model/api/problem';
import { historyQuerySchema, type PlacedNode, type TopologyNode } from '../../model/api/topologies';
import type { Frame, Notice } from '../../model/query/frames';
import { type Reducer, takesAll } from '../../model/query/parts';
import type { Query } from '../../model/query/query';
import { fieldReader } from '../../values/fields';
import type { Fields } from '../../values/value';
import type { AdHocFilters } from '../ad-hoc';
import { Selector } from '../frames/selection';
import { plotted, seriesFrames, type Series } from '../frames/series';
import { cutNotices, filterColumn, tableFrames, textColumn, timeColumn, valueColumn } from '../frames/table';
import { kpisLink } from '../links';
import { ChosenNodes } from '../nodes';
import { counted, unknownName } from '../refusals';
import { maxPointsOf, withStep } from '../steps';
import type { QueryContext } from '../view';

const MAX_HISTORY_POINTS = 10_000;
const LATEST_MS = Date.UTC(9999, 0);

type Offer = (node: PlacedNode, series: Pick<Series, 'name' | 'times' | 'values' | 'remark'>) => void;

export async function kpis(query: Query<'kpis'>, context: QueryContext, adHoc: AdHocFilters): Promise<Frame[]> {
  const nodes = new ChosenNodes(context.engine.solution(query.solution), query.topology, query, adHoc);
  const names = kpiNames(query.kpis, nodes.summary.kpis);
  if (query.mode === 'table') {
    return table(nodes, names, query.limit);
  }

  const selector = new Selector(query);
  const nodeIds = new WeakMap<Series, string>();
  const offer: Offer = (node, measured) => {
    const series = { ...measured, labels: nodes.labelsOf(node), caption: nodes.captionOf(node) };
    nodeIds.set(series, node.id);
    selector.offer(series);
  };
  const overTime = query.mode === 'history';
  const warnings = await (overTime
    ? history(nodes, names, withStep(context, query.step), offer, query.reducer)
    : current(nodes, names, context, offer, query.top !== undefined));
  const { series, notices } = selector.finish();
  return seriesFrames(series, {
    ...query,
    overTime,
    nameLabel: 'kpi',
    names: query.kpis,
    notices: [...warnings, ...notices],
    linksOf: (one) => [kpisLink(query.solution, query.topology, nodes.filter.level, nodeIds.get(one) ?? '')],
  });
}

function kpiNames(chosen: readonly string[], known: readonly string[]): readonly string[] {
  const names = takesAll(chosen) ? known : [...new Set(chosen)];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw unknownName('KPI', unknown, known);
  }
  return names;
}

async function current(
  nodes: ChosenNodes,
  names: readonly string[],
  { pacer }: QueryContext,
  offer: Offer,
  isRanked: boolean
): Promise<Notice[]> {
  const readers = names.map((name) => ({ name, read: fieldReader(name) }));
  const missing = new Set<string>();
  let defaults = 0;
  await pacer.eachInBlocks(nodes.all(), (node) => {
    node.missing.forEach((remote) => missing.add(remote));
    for (const { name, read } of readers) {
      const isDefault = node.defaults?.includes(name) ?? false;
      defaults += Number(isDefault);
      // A panel would sort a default among the measured values, so a ranking has none.
      if (!(isDefault && isRanked)) {
        offer(node, { name, values: [plotted(read(node.kpis as Fields))], ...(isDefault && { remark: 'default' }) });
      }
    }
  });
  const text = `Only measured values are ranked. Defaults left out: ${counted(defaults)}.`;
  return [...missingNotices(missing), ...(isRanked && defaults > 0 ? [{ severity: 'info' as const, text }] : [])];
}

async function history(
  nodes: ChosenNodes,
  names: readonly string[],
  context: QueryContext,
  offer: Offer,
  reducer: Reducer
): Promise<Notice[]> {
  const { from, to, intervalMs, pacer } = context;
  if (!nodes.level.history) {
    const why = 'It is kept above the leaves, for the levels that fit into "history.maxNodes"';
    throw new Problem(422, `The level "${nodes.level.name}" has no history. ${why}`);
  }
  const [fromText, toText] = [from, to].map((ms) => new Date(Math.min(Math.max(ms, 0), LATEST_MS)).toISOString());
  const maxPoints = intervalMs >= to - from ? 1 : Math.min(maxPointsOf(context), MAX_HISTORY_POINTS);
  const found = await nodes.topology.history(
    historyQuerySchema.parse({
      ...nodes.filter,
      from: fromText,
      to: toText,
      maxPoints,
      minStepMs: intervalMs,
      reducer: reducer === 'auto' || reducer === 'merge' ? 'avg' : reducer,
    })
  );
  await pacer.each(found, ({ times, kpis: values, ...node }) => {
    for (const name of times.length > 0 && nodes.passes(node) ? names : []) {
      offer(node, { name, times, values: (Object.hasOwn(values, name) && values[name]) || times.map(() => null) });
    }
  });
  return [];
}

async function table(chosen: ChosenNodes, names: readonly string[], limit: number): Promise<Frame[]> {
  const { items: nodes, total } = await chosen.first(limit);
  const labels = nodes.map((node) => new Map(Object.entries(chosen.labelsOf(node))));
  const levels = [...new Set(labels.flatMap((path) => [...path.keys()]))];
  const free = (name: string): string => (names.includes(name) || levels.includes(name) ? `node.${name}` : name);
  const cells = <Cell>(read: (node: TopologyNode) => Cell): Cell[] => nodes.map(read);

  const fields = [
    ...levels.map((level) =>
      (chosen.labelNames.includes(level) ? filterColumn : textColumn)(
        level,
        labels.map((path) => path.get(level))
      )
    ),
    ...(nodes.some(({ key, label }) => key !== label)
      ? [
          textColumn(
            free('label'),
            cells(({ label }) => label)
          ),
        ]
      : []),
    ...names.map((name) => valueColumn(name, cells((node) => node.kpis as Fields).map(fieldReader(name)))),
    ...(nodes.some(({ defaults }) => defaults?.some((name) => names.includes(name)))
      ? [
          textColumn(
            free('defaults'),
            cells(({ defaults = [] }) => defaults.filter((name) => names.includes(name)).join(', '))
          ),
        ]
      : []),
    valueColumn(
      free('leaves'),
      cells(({ leaves }) => leaves)
    ),
    valueColumn(
      free('stale'),
      cells(({ stale }) => stale)
    ),
    timeColumn(
      free('updatedAt'),
      cells(({ updatedAt }) => (updatedAt === null ? null : Date.parse(updatedAt)))
    ),
  ];
  const missing = missingNotices(new Set(nodes.flatMap((node) => node.missing)));
  return tableFrames('kpis', fields, [...missing, ...cutNotices('first', nodes.length, total, 'nodes')]);
}

function missingNotices(remotes: ReadonlySet<string>): Notice[] {
  const text = `These back ends gave no usable answer: ${[...remotes].join(', ')}.`;
  return remotes.size > 0 ? [{ severity: 'warning', text }] : [];
}
