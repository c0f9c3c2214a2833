import { inFormulaOrder } from '../../accumulators/formula-order';
import type { Formula } from '../../accumulators/formulas';
import { compileCondition, compileExpression, type Dialect, type ExpressionOptions } from '../../expressions/compile';
import { type KpiDefinition, type TopologyDefinition, TOTAL_PREFIX } from '../../model/definition/topology';
import { didYouMean } from '../../model/suggest';
import { DefinitionFault, within } from '../../values/errors';
import { setField } from '../../values/fields';
import { parseJson } from '../../values/json';
import { isAlwaysMissing } from '../../values/missing';
import { unlessRejected } from '../../values/unless-rejected';
import type { Fields, Value } from '../../values/value';

import { AggregateKpi } from './aggregate-kpi';
import type { Level } from './level';
import { ParentKpi } from './parent-kpi';
import { setTotals, totalsAmong } from './totals';

/** The rank of what is computed from leaves alone. A KPI over a level has the level's index. */
const OF_LEAVES = -1;

interface KpiFormula extends Formula {
  /** What it reads of the node itself, and the KPIs that it reads of the root. */
  own: readonly string[];
  totals: readonly string[];
}

/** Gives what is shown in place of no result. It asks for the node's row and the root's KPIs only if it needs them. */
type Default = (row: () => Fields, root: () => Fields) => Value;

/** A topology's KPIs, in an order in which each finds what it reads. */
export class Kpis {
  readonly names: readonly string[];
  readonly overLeaves: AggregateKpi[] = [];
  /** For each level, the KPIs that run over its nodes. */
  readonly overLevel: readonly AggregateKpi[][];
  /** Those of `overLeaves` that test a leaf against its parent. */
  readonly withParents: ParentKpi[] = [];
  private readonly formulas: readonly KpiFormula[];
  /** The formulas that read a total, themselves or through others, in their order. */
  private readonly overTotals = new Map<string, KpiFormula>();
  private readonly defaults: ReadonlyMap<string, Default>;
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
    for (const formula of this.formulas) {
      const { name, own, totals } = formula;
      this.ranks.set(name, Math.max(OF_LEAVES, ...own.map((used) => this.rankOf(used))));
      if (totals.length > 0 || own.some((used) => this.readsTotals(used))) {
        this.overTotals.set(name, formula);
      }
    }
    this.defaults = new Map(
      topology.kpis.map((kpi, index) => [
        kpi.name,
        within(['kpis', index, 'defaultIf'], () => this.compileDefault(kpi)),
      ])
    );
    readsByKpi.forEach((reads, index) => within(['kpis', index], () => this.checkOrder(index, reads)));
  }

  get runOverLevels(): boolean {
    return this.overLevel.some((kpis) => kpis.length > 0);
  }

  get readTotals(): boolean {
    return this.overTotals.size > 0;
  }

  readsTotals(name: string): boolean {
    return this.overTotals.has(name);
  }

  /** A node's values, and the formulas that read the `root`'s. Without that, the node is the root. */
  withTotals(values: Fields, root?: Fields): Fields {
    const all = { ...values };
    for (const { name, totals, evaluate } of this.overTotals.values()) {
      setTotals(all, totals, root ?? all);
      setField(all, name, unlessRejected(() => evaluate(all)) ?? null);
    }
    return all;
  }

  /** A node as `defaultIf` and the KPIs over its level see it. */
  asRow(level: Level, key: string, { stale, leaves }: { stale: number; leaves: number }, values: Fields): Fields {
    const row = { ...level.key.fieldsOf(key), ...values };
    if (!this.names.includes('stale')) {
      setField(row, 'stale', stale > 0 && stale === leaves);
    }
    return row;
  }

  defaultOf(name: string, ...context: Parameters<Default>): Value {
    return this.defaults.get(name)?.(...context) ?? null;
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
      if (this.rankOf(formula.name) === rank && !this.readsTotals(formula.name)) {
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
      const surroundings = { ...this.dialectOf(this.topology.stream), elsewhere: this.elsewhere };
      const parentLevel = this.levels.find(({ name }) => name === kpi.parentLevel);
      const withParent =
        parentLevel && new ParentKpi(kpi, parentLevel, this.dialectOf(parentLevel.stream), surroundings);
      this.overLeaves.push(withParent ?? new AggregateKpi(kpi, surroundings));
      this.withParents.push(...(withParent ? [withParent] : []));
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
    const total = aggregate.fields.find((field) => this.names.some((name) => field === TOTAL_PREFIX + name));
    if (total !== undefined) {
      throw new DefinitionFault(`only a formula or "defaultIf" can read ${total}`, ['over']);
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

  private compileFormula(name: string): KpiFormula | undefined {
    const index = this.names.indexOf(name);
    const source = this.topology.kpis[index]?.formula;
    if (source === undefined) {
      return undefined;
    }
    const hasOwnValues = this.levels.some((level) => level.stream !== undefined);
    return within(['kpis', index, 'formula'], () => {
      const { evaluate, fields, totals } = this.compile(compileExpression, source, hasOwnValues ? undefined : []);
      return { name, uses: [...fields, ...totals], own: fields, totals, evaluate };
    });
  }

  private compileDefault({ defaultValue: given, defaultIf }: KpiDefinition): Default {
    const defaultValue = given ?? null;
    if (defaultIf === undefined) {
      return () => defaultValue;
    }
    const hasOwnValues = this.levels.some((level) => this.hasOwnValues(level));
    const others = hasOwnValues ? undefined : [...this.levels.flatMap(({ key }) => key.fields), 'stale'];
    const { evaluate, totals } = this.compile(compileCondition, defaultIf, others);
    return (row, root) => {
      const values = row();
      setTotals(values, totals, totals.length > 0 ? root() : {});
      return unlessRejected(() => evaluate(values)) ? defaultValue : null;
    };
  }

  /** An expression over a node's KPIs, the totals and the `others`, which are by default any names. */
  private compile<Compiled extends { fields: string[] }>(
    compile: (source: string, options: ExpressionOptions) => Compiled,
    source: string,
    others: readonly string[] | undefined
  ): Compiled & { totals: string[] } {
    const { stream = this.levels.find((level) => level.stream !== undefined)?.stream } = this.topology;
    const options = { isMissing: isAlwaysMissing, time: this.dialectOf(stream).time };
    const { fields } = compile(source, options);
    const totals = totalsAmong(fields, this.names, this.levels);
    const known = others && [...this.names, ...others, ...totals.map((name) => TOTAL_PREFIX + name)];
    return { ...compile(source, { ...options, known }), totals };
  }

  private checkOrder(index: number, reads: readonly string[]): void {
    const { name, over } = this.topology.kpis[index] as KpiDefinition;
    const share = reads.find((read) => this.readsTotals(read));
    if (share !== undefined) {
      const message = `a KPI over "${over}" cannot read "${share}", which changes on every node whenever a total does`;
      throw new DefinitionFault(message, ['over']);
    }
    const tooHigh = reads.find((read) => this.rankOf(read) >= this.rankOf(name));
    if (tooHigh !== undefined) {
      const message = `a KPI over "${over}" reads KPIs of the leaves or of lower levels, and "${tooHigh}" is neither`;
      throw new DefinitionFault(message, ['over']);
    }
  }
}
