import type { KpiDefinition, TopologyDefinition } from '../../model/definition/topology';
import { didYouMean } from '../../model/suggest';
import { DefinitionFault, within } from '../../values/errors';
import { compileExpression } from '../../expressions/compile';
import { setField } from '../../values/fields';
import { parseJson } from '../../values/json';
import type { IsMissing } from '../../values/missing';
import type { Fields, Value } from '../../values/value';

import type { Level } from './level';
import { Measure } from './measure';
import type { Tally } from '../rollup/tally';
import { unlessRejected } from '../../values/unless-rejected';

/** The rank of what is computed from leaves alone. A KPI over a level has the level's index. */
const OF_LEAVES = -1;

interface Formula {
  name: string;
  rank: number;
  evaluate(fields: Fields): Value;
}

/** A topology's KPIs, in an order in which each finds what it reads. */
export class Kpis {
  readonly names: readonly string[];
  readonly overLeaves: Measure[] = [];
  /** For each level, the KPIs that run over its nodes. */
  readonly overLevel: readonly Measure[][];
  private readonly formulas: Formula[] = [];
  private readonly ranks = new Map<string, number>();

  constructor(
    private readonly topology: TopologyDefinition,
    private readonly levels: readonly Level[],
    private readonly missingIn: (stream: string | undefined) => IsMissing,
    /** The fields that name parents in the streams of levels, and not in that of the leaves. */
    private readonly elsewhere: readonly string[]
  ) {
    this.names = topology.kpis.map(({ name }) => name);
    this.overLevel = levels.map(() => []);
    const readsByKpi = topology.kpis.map((kpi, index) =>
      kpi.formula === undefined ? within(['kpis', index], () => this.addMeasure(kpi)) : []
    );
    this.names.forEach((name) => this.rankOf(name, []));
    readsByKpi.forEach((reads, index) => within(['kpis', index], () => this.checkOrder(index, reads)));
  }

  get runOverLevels(): boolean {
    return this.overLevel.some((measures) => measures.length > 0);
  }

  /** A node's own values, and the KPIs that follow from those and from its leaves alone. */
  ofLeaves(total: Tally, row: string | undefined): Fields {
    const values = row === undefined ? {} : (parseJson(row) as Fields);
    this.evaluate(OF_LEAVES, total, values);
    return values;
  }

  /** Sets the KPIs of one rank in `values`, which holds those of lower ranks and the node's own values. */
  evaluate(rank: number, tally: Tally, values: Fields): void {
    (this.overLevel[rank] ?? this.overLeaves).forEach((measure, index) =>
      setField(values, measure.name, measure.resultOf(tally.states[index]))
    );
    for (const formula of this.formulas) {
      if (formula.rank === rank) {
        setField(values, formula.name, unlessRejected(() => formula.evaluate(values)) ?? null);
      }
    }
  }

  /** Whether a KPI means anything on a level: one that runs over a higher level does not. */
  appliesTo(name: string, level: Level): boolean {
    return (this.ranks.get(name) ?? OF_LEAVES) <= level.index;
  }

  /** Whether a KPI over a level can be read from a node's row alone. */
  readsOwnValuesOnly({ fields }: Measure): boolean {
    return fields.every((name) => name !== 'stale' && !this.names.includes(name));
  }

  /** Gives the names of the KPIs that it reads. */
  private addMeasure(kpi: KpiDefinition): string[] {
    const level = this.levels.find(({ name }) => name === kpi.over);
    this.ranks.set(kpi.name, level?.index ?? OF_LEAVES);
    if (!level) {
      this.overLeaves.push(
        new Measure(kpi, { isMissing: this.missingIn(this.topology.stream), elsewhere: this.elsewhere })
      );
      return [];
    }
    const known = this.hasOwnValues(level) ? undefined : [...this.names, ...level.key.fields, 'stale'];
    const measure = new Measure(kpi, { isMissing: this.missingIn(level.stream), known });
    const unknown = known && measure.fields.find((name) => !known.includes(name));
    if (known && unknown !== undefined) {
      const hint = didYouMean(unknown, known);
      throw new DefinitionFault(`the nodes of "${level.name}" have KPIs and a key, but no "${unknown}"${hint}`, [
        'over',
      ]);
    }
    this.overLevel[level.index]?.push(measure);
    // A KPI may have the name of the node's own value that it reads.
    return measure.fields.filter((name) => this.names.includes(name) && (name !== kpi.name || known));
  }

  private hasOwnValues(level: Level): boolean {
    return level.stream !== undefined || this.topology.merge !== undefined;
  }

  /** Compiles a formula after those that it reads. `readers` are the formulas that are waiting for it. */
  private rankOf(name: string, readers: readonly string[]): number {
    const index = this.names.indexOf(name);
    const source = this.topology.kpis[index]?.formula;
    const ranked = this.ranks.get(name);
    if (ranked !== undefined || source === undefined) {
      return ranked ?? OF_LEAVES;
    }
    const path = ['kpis', index, 'formula'];
    if (readers.includes(name)) {
      const cycle = [...readers.slice(readers.indexOf(name)), name].join(' → ');
      throw new DefinitionFault(`the formula needs its own result: ${cycle}`, path);
    }
    const known = this.levels.some((level) => level.stream !== undefined) ? undefined : this.names;
    const formula = within(path, () => compileExpression(source, { isMissing: this.missingIn(undefined), known }));
    const rank = Math.max(OF_LEAVES, ...formula.fields.map((read) => this.rankOf(read, [...readers, name])));
    this.ranks.set(name, rank);
    this.formulas.push({ name, rank, evaluate: (fields) => formula.evaluate(fields) });
    return rank;
  }

  private checkOrder(index: number, reads: readonly string[]): void {
    const { name, over } = this.topology.kpis[index] as KpiDefinition;
    const tooHigh = reads.find((read) => this.rankOf(read, []) >= this.rankOf(name, []));
    if (tooHigh !== undefined) {
      const message = `a KPI over "${over}" reads KPIs of the leaves or of lower levels, and "${tooHigh}" is neither`;
      throw new DefinitionFault(message, ['over']);
    }
  }
}
