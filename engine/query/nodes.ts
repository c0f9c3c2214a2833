import { MAX_PAGE_SIZE } from '../model/api/common';
import { Problem } from '../model/api/problem';
import {
  nodeQuerySchema,
  type NodePage,
  type NodeQuery,
  type PlacedNode,
  type TopologyNode,
  type TopologySummary,
} from '../model/api/topologies';
import { MAX_NODES } from '../model/query/limits';
import { type Filter, takesAll } from '../model/query/parts';

import { type AdHocFilters, type LabelTest, labelTestOf } from './ad-hoc';
import { withLabel, type Labels } from './frames/series';
import { isExact } from './matching';
import { counted, findNamed } from './refusals';
import type { SolutionView, TopologyView } from './view';

export interface NodeChoice {
  level?: string | undefined;
  parentLevel?: string | undefined;
  parents: string[];
  keys?: string[];
}

/** The nodes of one level that a query asks for. */
export class ChosenNodes {
  readonly topology: TopologyView;
  readonly summary: TopologySummary;
  readonly level: TopologySummary['levels'][number];
  /** By default the level above; at the top the level itself, since only a recursive one has parents there. */
  private readonly parentLevel: string;
  readonly filter: { level: string; id: string[] | undefined; key: string[] | undefined; under: string | undefined };
  /** For the ad hoc filters that the topology cannot apply. Undefined if there are none. */
  private readonly labelTest: LabelTest | undefined;
  private readonly keyedLevels: ReadonlySet<string>;

  constructor(
    private readonly solution: SolutionView,
    topology: string,
    { level, parentLevel, parents, keys = [] }: NodeChoice,
    adHoc?: AdHocFilters
  ) {
    this.topology = solution.topology(topology);
    this.summary = this.topology.summary();
    const { levels } = this.summary;
    this.level = findNamed('level', level || (levels.at(-1)?.name ?? ''), levels);
    const above = levels[levels.indexOf(this.level) + 1] ?? this.level;
    this.parentLevel = findNamed('level', parentLevel || above.name, levels).name;
    const { definition } = solution.core.topology(topology);
    this.keyedLevels = new Set(definition.levels.filter(({ key }) => key).map(({ name }) => name));

    // The topology takes one list for each level, and finds a node under any of its parents.
    const lists = new Map(takesAll(parents) ? [] : [[this.parentLevel, parents]]);
    const others: Filter[] = [];
    let id: string[] | undefined;
    for (const filter of adHoc?.take(this.labelNames) ?? []) {
      const isOwn = filter.field === this.level.name;
      if (!isExact(filter) || (isOwn ? id : lists.has(filter.field))) {
        others.push(filter);
      } else if (isOwn) {
        id = filter.values;
      } else {
        lists.set(filter.field, filter.values);
      }
    }
    this.labelTest = others.length > 0 ? labelTestOf(others) : undefined;
    this.filter = {
      level: this.level.name,
      id,
      key: takesAll(keys) ? undefined : keys,
      under: lists.size > 0 ? JSON.stringify(Object.fromEntries(lists)) : undefined,
    };
  }

  /** The levels that label its nodes, from the top down. */
  get labelNames(): string[] {
    const { levels } = this.summary;
    const names = levels.slice(levels.indexOf(this.level)).map(({ name }) => name);
    return names.filter((name) => this.keyedLevels.has(name)).toReversed();
  }

  /** For nodes that were read with `filter`. */
  passes(node: PlacedNode): boolean {
    return (
      this.labelTest?.({ ...Object.fromEntries(this.labelNames.map((name) => [name, ''])), ...this.labelsOf(node) }) ??
      true
    );
  }

  /** The first so many, and how many there are. */
  async first(limit: number): Promise<{ items: TopologyNode[]; total: number }> {
    if (!this.labelTest) {
      return this.page({ limit });
    }
    const found = { items: [] as TopologyNode[], total: 0 };
    for await (const nodes of this.all()) {
      found.items.push(...nodes.slice(0, limit - found.items.length));
      found.total += nodes.length;
    }
    return found;
  }

  /** All nodes of the parents' level. */
  parents(): ChosenNodes {
    return new ChosenNodes(this.solution, this.summary.name, { level: this.parentLevel, parents: [] });
  }

  page(settings: Pick<NodeQuery, 'limit' | 'search'>, cursor?: string): Promise<NodePage> {
    return this.topology.nodes({ ...nodeQuerySchema.parse({ ...this.filter, ...settings }), cursor });
  }

  /** Every one of them, or a Problem. */
  async *all(): AsyncGenerator<TopologyNode[]> {
    let cursor: string | undefined;
    do {
      const { items, next, total } = await this.page({ limit: MAX_PAGE_SIZE }, cursor);
      if (total > MAX_NODES) {
        const advice = 'Choose parents, or a higher level whose KPI counts the nodes that matter';
        throw new Problem(
          422,
          `The query covers ${counted(total)} nodes; the limit is ${counted(MAX_NODES)}. ${advice}`
        );
      }
      yield items.filter((node) => this.passes(node));
      cursor = next ?? undefined;
    } while (cursor);
  }

  /** One label for each level of the node's path but a root. Of a recursive level's nodes, the lowest counts. */
  labelsOf(node: PlacedNode): Labels {
    const named = [...node.path, node].filter(({ level }) => this.keyedLevels.has(level));
    const labels = Object.fromEntries(named.map(({ level, id }) => [level, id]));
    return node.remote === undefined ? labels : withLabel(labels, 'remote', node.remote);
  }

  captionOf({ label, remote }: PlacedNode): string {
    return remote === undefined ? label : `${label} (${remote})`;
  }
}
