import { batchesOf, type TimedBatch } from '../../batch/batch';
import { Faults } from '../../batch/faults';
import type { Item, Sites } from '../../batch/item';
import { partialAnswerSchema } from '../../model/api/partials';
import { nodeQuerySchema, type NodeQuery, type TopologyNode } from '../../model/api/topologies';
import { solutionSchema } from '../../model/definition/solution';
import type { TopologySource } from '../../model/definition/topology';
import { RenamedValues } from '../../results/renamed-values';
import { msToNanos } from '../../time/instant';
import { Rejection } from '../../values/errors';
import type { Stored } from '../../values/stored';
import type { Fields } from '../../values/value';
import { readAnswer, wantedLevels } from '../merge/answer';
import { partialsOf } from '../merge/partials';
import { listNodes } from '../read/listing';
import { reportsToRemove } from '../read/removal';
import type { Views } from '../read/views';
import { Reports } from '../reports/reports';
import { finish, type Sliced } from '../sliced';
import { Topology } from '../topology';

export type Source = Omit<TopologySource, 'name'>;

/** One revision of a result. Without `data` it is a withdrawal. */
export interface Revised {
  key: string;
  revision: number;
  data: Fields | undefined;
  timeMs: number;
  /** When it came. */
  atMs: number;
}

function itemOf({ key, revision, data, timeMs }: Revised, scope?: Sites) {
  const time = msToNanos(timeMs);
  const meta = { key, revision, ...(!data && { withdrawn: true }) };
  return {
    data: { ...data, meta },
    time,
    scope,
    replaces: revision > 1 ? { key, time, isWithdrawn: !data } : undefined,
  };
}

const UNLIMITED = { grow: () => undefined };

/** Every stream that the topology names is defined for it. */
function build(source: Source) {
  const names = [source.stream, source.merge?.stream, ...source.levels.map(({ stream }) => stream)];
  const { streams, topologies } = solutionSchema.parse({
    name: 'test',
    streams: [...new Set(names)].flatMap((name) => (name ? { name } : [])),
    topologies: [{ name: 'test', ...source }],
  });
  return new Topology(topologies[0]!, {
    stateId: 'test',
    streams,
    identityOf: (_, id) => ({ id }),
    streamIdOf: (id) => id,
    renamedValuesOf: () => RenamedValues.NONE,
    isRevisable: () => true,
  });
}

/** A topology with a clock and a store in memory. */
export class Rig {
  topology: Topology;
  nowMs = 1_700_000_000_000;
  readonly log = [] as Stored[];
  /** What the leaves' stream has stored: the current revision of each result. */
  readonly stored = new Map<string, Revised>();

  constructor(private source: Source) {
    this.topology = build(source);
  }

  /** Results for the leaves, each a millisecond after the last. */
  send(...results: Fields[]) {
    return this.sendTo(this.source.stream!, ...results);
  }

  sendTo(stream: string, ...results: Fields[]) {
    results.forEach((data) => this.take(stream, [{ data, time: msToNanos(++this.nowMs) }]));
    return this;
  }

  /** As one batch. Throws the first rejection. */
  take(stream: string, results: Array<Pick<Item, 'data' | 'time'>>) {
    for (const batch of batchesOf(results as Item[])) {
      const faults = new Faults();
      this.topology.take(stream, batch as TimedBatch, { nowMs: this.nowMs, steadyMs: this.nowMs }, faults);
      const reason = Array.from(batch.rows, (row) => faults.reasonFor(row)).find((each) => each !== undefined);
      if (reason !== undefined) {
        throw new Rejection(reason);
      }
    }
  }

  /** Throws if the topology rejects it. */
  release(result: Revised) {
    this.nowMs = result.atMs;
    this.stored.delete(result.key);
    this.stored.set(result.key, result);
    this.take(this.source.stream!, [itemOf(result)]);
  }

  /** As from the rejected events. */
  resend(result: Revised) {
    this.take(this.source.stream!, [itemOf(result, ['test'])]);
  }

  /** Offers the vacant leaves, or all, what the stored results give. */
  refill(all = false) {
    const { reports, plan } = this.topology;
    const found = new Reports(plan);
    for (const result of [...this.stored.values()].filter(({ data }) => data)) {
      const [batch] = batchesOf([itemOf(result) as Item]);
      found.take(this.source.stream!, batch as TimedBatch, { nowMs: result.atMs, steadyMs: result.atMs }, new Faults());
    }
    const leaves = found.tableNamed('');
    const vacant = Array.from(reports.notes.vacancies(), ({ key }) => key);
    for (const key of [...vacant, ...Array.from((all && leaves?.all()) || [], ([key]) => key)]) {
      reports.notes.setVacancy('', key, undefined);
      reports.absorb('', key, leaves!.reportsOf(key), msToNanos(this.nowMs));
    }
  }

  settle() {
    while (this.topology.settle(this.nowMs, 1000)) {
      continue;
    }
  }

  edit(change: Partial<Source>) {
    this.source = { ...this.source, ...change };
    const next = build(this.source);
    next.adopt(this.topology);
    this.topology = next;
  }

  commit() {
    for (const { content } of this.topology.takeChanges()) {
      this.log.push(content);
    }
  }

  restart() {
    this.commit();
    this.topology = build(this.source);
    this.log.forEach((content) => this.topology.replay(content));
    this.topology.recovered();
  }

  get nodes() {
    this.settle();
    return [...this.topology.nodes()] as TopologyNode[];
  }

  node(level: string, id = '') {
    return this.nodes.find((node) => node.level === level && node.id === id);
  }

  /** One KPI of a level's nodes, by id. */
  values(level: string, kpi = this.source.kpis[0]!.name) {
    return Object.fromEntries(this.nodes.filter((node) => node.level === level).map(({ id, kpis }) => [id, kpis[kpi]]));
  }

  ask<Outcome>(read: (views: Views) => Sliced<Outcome>) {
    const outcome = this.topology.ask(read);
    this.settle();
    return outcome;
  }

  list(query: NodeQuery) {
    return this.ask((views) => listNodes(views, nodeQuerySchema.parse(query), UNLIMITED));
  }

  async remove(level: string, id: string, below = false) {
    this.topology.remove(await this.ask((views) => reportsToRemove(views, { level, id, below }, UNLIMITED)));
  }

  /** What this would answer a front end, after a trip through JSON. */
  async answerTo({ topology: { plan } }: Rig) {
    const wanted = {
      levels: wantedLevels(plan).map(({ name }) => name),
      kpis: plan.kpis.overLeaves.map(({ name }) => name),
    };
    const partials = await this.ask((views) => partialsOf(views.rollup, wanted, 0n, UNLIMITED));
    return partialAnswerSchema.parse(JSON.parse(JSON.stringify({ ...partials, sources: [] })));
  }

  /** One merge. A back end that is null stays silent. */
  async merge(backEnds: Record<string, Rig | null>) {
    const round = new Map();
    for (const [name, backEnd] of Object.entries(backEnds)) {
      round.set(name, backEnd ? finish(readAnswer(this.topology.plan, name, await backEnd.answerTo(this))) : undefined);
    }
    this.topology.receive({ round });
    return this;
  }
}

export function remotesNamed(...names: string[]) {
  return names.map((name) => ({ name }));
}
