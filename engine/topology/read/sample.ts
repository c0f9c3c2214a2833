import type { NodeName, PlacedNode, TopologySummary } from '../../model/api/topologies';
import { asNumeric, toDouble } from '../../values/numbers';
import type { Level } from '../plan/level';
import type { Sliced } from '../sliced';

import type { Views } from './views';

const SAMPLE_COST = 20;

export interface SampledNode extends PlacedNode {
  /** The nodes above it that its path does not pass. */
  alsoUnder: NodeName[];
}

/** One level's KPIs at one moment. Levels and KPIs go by their ids, in the nodes' names too. */
export interface Sample {
  level: string;
  kpis: readonly string[];
  nodes: SampledNode[];
  /** For each node, one for each KPI; NaN where there is no number. A default is none, or it would enter means and extremes. */
  values: number[];
}

export function summaryOf(views: Views): TopologySummary {
  const { definition, levels, kpis } = views.rollup.plan;
  const sampled = sampledLevels(views);
  return {
    name: definition.name,
    description: definition.description,
    levels: levels.map((level) => ({
      name: level.name,
      nodes: views.countOf(level),
      history: sampled.includes(level),
    })),
    kpis: [...kpis.names],
    merges: definition.merge !== undefined,
  };
}

export function* takeSamples(views: Views): Sliced<Sample[]> {
  const { plan } = views.rollup;
  const ids = new Map(plan.levels.map(({ name, id }) => [name, id]));
  const byId = (name: NodeName): NodeName => ({ ...name, level: ids.get(name.level) as string });
  const samples: Sample[] = [];
  for (const level of sampledLevels(views)) {
    const sample: Sample = { level: level.id, kpis: plan.kpiIds, nodes: [], values: [] };
    for (const member of views.membersOf(level)) {
      const path = views.pathOf(member);
      const alsoUnder = [...views.ancestorsOf(member)]
        .map((node) => views.nameOf(node))
        .filter((above) => !path.some(({ level, id }) => level === above.level && id === above.id));
      sample.nodes.push({ ...byId(views.nameOf(member)), path: path.map(byId), alsoUnder: alsoUnder.map(byId) });
      sample.values.push(...views.resultsOf(member).map((result) => toDouble(asNumeric(result) ?? NaN)));
      yield SAMPLE_COST;
    }
    samples.push(sample);
  }
  return samples;
}

/** Whole levels above the leaves, from the top, for as long as they fit. That is what bounds the history's size. */
function sampledLevels(views: Views): Level[] {
  const { definition, levels, leafLevel } = views.rollup.plan;
  let room = definition.history.maxNodes;
  return levels.toReversed().filter((level) => level !== leafLevel && room > 0 && (room -= views.countOf(level)) >= 0);
}
