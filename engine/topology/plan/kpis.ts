import { inFormulaOrder } from '../../accumulators/formula-order';
import type { Formula } from '../../accumulators/formulas';
import { compileExpression, type Dialect } from '../../expressions/compile';
import type { KpiDefinition, TopologyDefinition } from '../../model/definition/topology';
import { didYouMean } from '../../model/suggest';
import { DefinitionFault, within } from '../../values/errors';
import { setField } from '../../values/fields';
import { parseJson } from '../../values/json';
import { isAlwaysMissing } from '../../values/missing';
import { unlessRejected } from '../../values/unless-rejected';
import type { Fields, Value } from '../../values/value';

import { AggregateKpi } from './aggregate-kpi';
import type { Level } from './level';

/** The rank of what is computed from leaves alone. A KPI over a level has the level's index. */
const OF_LEAVES = -1;

/** A topology's KPIs, in an order in which each finds what it reads. */
export class Kpis {
  readonly names: readonly string[];
  readonly overLeaves: AggregateKpi[] = [];
  /** For each level, the KPIs that run over its nodes. */
  readonly overLevel: readonly AggregateKpi[][];
  private readonly formulas: readonly Formula[];
  private readonly ranks = new Map<string, number>();

  constructor(
    private readonly topology: TopologyDefinition,
    private readonly levels: readonly Level[],
    private readonly dialectOf: (stream: string | undefined) => Dialect,
    /** The fields that name parents in the streams of levels, and not in that of the leaves. */
    private readonly elsewhere: readonly string[]
  ) {
    this.names = topology.kpis.map(({ name }) => name);
    this.overLevel = levels.map(() => []);
    const readsByKpi = topology.kpis.map((kpi, index) =>
      kpi.formula === undefined ? within(['kpis', index], () => this.addAggregate(kpi)) : []
    );
    this.formulas = inFormulaOrder(
      this.names,
      (name) => this.compileFormula(name),
      (name, loop) =>
        new DefinitionFault(`the formula needs its own result: ${loop}`, ['kpis', this.names.indexOf(name), 'formula'])
    );
    this.formulas.forEach(({ name, uses }) =>
      this.ranks.set(name, Math.max(OF_LEAVES, ...uses.map((used) => this.rankOf(used))))
    );
    readsByKpi.forEach((reads, index) => within(['kpis', index], () => this.checkOrder(index, reads)));
  }

  get runOverLevels(): boolean {
    return this.overLevel.some((kpis) => kpis.length > 0);
  }

  /** A node's own values, and the KPIs that follow from those and from its leaves alone. */
  ofLeaves(results: readonly Value[], report: string | undefined): Fields {
    const values = report === undefined ? {} : (parseJson(report) as Fields);
    this.evaluate(OF_LEAVES, results, values);
    return values;
  }

  /** Sets the KPIs of one rank from its `results`. `values` holds those of lower ranks and the node's own values. */
  evaluate(rank: number, results: readonly Value[], values: Fields): void {
    (this.overLevel[rank] ?? this.overLeaves).forEach(({ name }, index) =>
      setField(values, name, results[index] ?? null)
    );
    for (const formula of this.formulas) {
      if (this.rankOf(formula.name) === rank) {
        setField(values, formula.name, unlessRejected(() => formula.evaluate(values)) ?? null);
      }
    }
  }

  /** Whether a KPI means anything on a level: one that runs over a higher level does not. */
  appliesTo(name: string, level: Level): boolean {
    return (this.ranks.get(name) ?? OF_LEAVES) <= level.index;
  }

  /** Whether a KPI over a level can be read from a node's report alone. */
  readsOwnValuesOnly({ fields }: AggregateKpi): boolean {
    return fields.every((name) => name !== 'stale' && !this.names.includes(name));
  }

  /** Gives the names of the KPIs that it reads. */
  private addAggregate(kpi: KpiDefinition): string[] {
    const level = this.levels.find(({ name }) => name === kpi.over);
    this.ranks.set(kpi.name, level?.index ?? OF_LEAVES);
    if (!level) {
      this.overLeaves.push(
        new AggregateKpi(kpi, { ...this.dialectOf(this.topology.stream), elsewhere: this.elsewhere })
      );
      return [];
    }
    const known = this.hasOwnValues(level) ? undefined : [...this.names, ...level.key.fields, 'stale'];
    const aggregate = new AggregateKpi(kpi, {
      ...this.dialectOf(level.stream),
      time: this.dialectOf(level.stream ?? this.topology.stream).time,
      known,
    });
    const unknown = known && aggregate.fields.find((name) => !known.includes(name));
    if (known && unknown !== undefined) {
      const hint = didYouMean(unknown, known);
      throw new DefinitionFault(`the nodes of "${level.name}" have KPIs and a key, but no "${unknown}"${hint}`, [
        'over',
      ]);
    }
    this.overLevel[level.index]?.push(aggregate);
    // A KPI may have the name of the node's own value that it reads.
    return aggregate.fields.filter((name) => this.names.includes(name) && (name !== kpi.name || known));
  }

  private hasOwnValues(level: Level): boolean {
    return level.stream !== undefined || this.topology.merge !== undefined;
  }

  private rankOf(name: string): number {
    return this.ranks.get(name) ?? OF_LEAVES;
  }

  private compileFormula(name: string): Formula | undefined {
    const index = this.names.indexOf(name);
    const source = this.topology.kpis[index]?.formula;
    if (source === undefined) {
      return undefined;
    }
    const known = this.levels.some((level) => level.stream !== undefined) ? undefined : this.names;
    const { stream = this.levels.find((level) => level.stream !== undefined)?.stream } = this.topology;
    const options = { isMissing: isAlwaysMissing, time: this.dialectOf(stream).time, known };
    const { evaluate, fields } = within(['kpis', index, 'formula'], () => compileExpression(source, options));
    return { name, uses: fields, evaluate };
  }

  private checkOrder(index: number, reads: readonly string[]): void {
    const { name, over } = this.topology.kpis[index] as KpiDefinition;
    const tooHigh = reads.find((read) => this.rankOf(read) >= this.rankOf(name));
    if (tooHigh !== undefined) {
      const message = `a KPI over "${over}" reads KPIs of the leaves or of lower levels, and "${tooHigh}" is neither`;
      throw new DefinitionFault(message, ['over']);
    }
  }
}
