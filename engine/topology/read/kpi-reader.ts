import { fieldReader } from '../../values/fields';
import type { Fields, Value } from '../../values/value';
import type { Level } from '../plan/level';
import { type Node, nodeId } from '../rollup/cell';
import type { Rollup } from '../rollup/rollup';
import type { Subtotal } from '../rollup/subtotal';

/** A node, or a leaf, which has no `node`. */
export interface KpiSubject {
  level: Level;
  key: string;
  total: Subtotal;
  node: Node | undefined;
}

/** What a subject's KPIs are worked out to, each part when it is first needed. */
interface KpiWorkings {
  /** Whether the KPI means anything here, and lacks no back end. */
  isShown(kpi: string): boolean;
  result(kpi: string): Value;
  /** Its own values and every result. */
  values(): Fields;
}

/**
 * Works out the KPIs of nodes and leaves between two passes. Formulas that read totals are left until now, since
 * every change of a leaf changes them on every node.
 */
export class KpiReader {
  private readonly totalsByRoot = new Map<Node, Fields>();

  constructor(private readonly rollup: Rollup) {}

  /** Before any default. */
  resultOf(subject: KpiSubject, kpi: string): Value {
    const { isShown, result } = this.read(subject);
    return isShown(kpi) ? result(kpi) : null;
  }

  /** Every KPI before any default, in the plan's order. */
  resultsOf(subject: KpiSubject): Value[] {
    const { isShown, result } = this.read(subject);
    return this.rollup.plan.kpis.names.map((name) => (isShown(name) ? result(name) : null));
  }

  /** Every KPI as it is shown. `onDefault` hears of each that shows its default. */
  kpisOf(subject: KpiSubject, onDefault?: (kpi: string) => void): Fields {
    const { kpis } = this.rollup.plan;
    const { level, key, total, node } = subject;
    const { isShown, result, values } = this.read(subject);
    const seen = (): Fields => kpis.asRow(level, key, total, values());
    const defaultOf = (name: string): Value => {
      const value = kpis.defaultOf(name, seen, () => this.totalsAbove(node));
      if (value !== null) {
        onDefault?.(name);
      }
      return value;
    };
    const shown = (name: string): Value => result(name) ?? defaultOf(name);
    return Object.fromEntries(kpis.names.map((name) => [name, isShown(name) ? shown(name) : null]));
  }

  /** The back ends that any of its KPIs lacks. */
  missingAt(node: Node | undefined): string[] {
    const ofTotals = this.rollup.plan.kpis.readTotals ? this.lackedBy(this.rootAbove(node)) : [];
    return [...new Set([...this.lackedBy(node), ...ofTotals])].sort();
  }

  private read({ level, total, node }: KpiSubject): KpiWorkings {
    const { kpis } = this.rollup.plan;
    const { subtotals } = this.rollup.graph;
    const isWithheld = this.isWithheld(node);
    let all: Fields | undefined;
    const values = (): Fields =>
      (all ??= kpis.readTotals
        ? kpis.withTotals(this.valuesOf(node, total), this.totalsAbove(node))
        : this.valuesOf(node, total));
    return {
      isShown: (name) =>
        !isWithheld &&
        kpis.appliesTo(name, level) &&
        !(kpis.readsTotals(name) && this.isWithheld(this.rootAbove(node))),
      result: (name) => {
        const kpi = all || node?.values ? -1 : kpis.overLeaves.findIndex((each) => each.name === name);
        return kpi >= 0 ? subtotals.resultOf(total, kpi) : (fieldReader(name)(values()) ?? null);
      },
      values,
    };
  }

  private valuesOf(node: Node | undefined, total: Subtotal): Fields {
    const { plan, graph } = this.rollup;
    return node?.values ?? plan.kpis.ofLeaves(graph.subtotals.resultsOf(total), node?.anyReport);
  }

  private totalsAbove(node: Node | undefined): Fields {
    const root = this.rootAbove(node);
    if (!root || this.isWithheld(root)) {
      return {};
    }
    const { kpis } = this.rollup.plan;
    const totals = this.totalsByRoot.get(root) ?? kpis.withTotals(this.valuesOf(root, root.total as Subtotal));
    this.totalsByRoot.set(root, totals);
    return totals;
  }

  /** Back ends that keep their own rows have a root each. */
  private rootAbove(node: Node | undefined): Node | undefined {
    const { graph } = this.rollup;
    return graph.root.node && graph.nodesOf(graph.root.node.level).get(nodeId('', node?.remote));
  }

  private isWithheld(node: Node | undefined): boolean {
    return this.rollup.plan.definition.merge?.allowPartial === false && this.lackedBy(node).length > 0;
  }

  private lackedBy(node: Node | undefined): string[] {
    if (!node) {
      return [];
    }
    const { remote, total, overLevels = [] } = node;
    const unknown = this.rollup.backEnds.missingEverywhere.filter(
      (name) => remote === undefined || name.startsWith(`${remote}/`)
    );
    return [...unknown, ...[total, ...overLevels].flatMap((each) => each?.missing ?? [])];
  }
}
