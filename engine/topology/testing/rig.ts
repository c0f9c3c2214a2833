import { partialAnswerSchema } from '../../model/api/partials';
import { nodeQuerySchema, type NodeQuery, type TopologyNode } from '../../model/api/topologies';
import { solutionSchema } from '../../model/definition/solution';
import type { TopologySource } from '../../model/definition/topology';
import type { EntryId } from '../../state/journaled';
import type { Stored } from '../../values/stored';
import { msToNanos } from '../../time/instant';
import type { Fields } from '../../values/value';
import { readAnswer, wantedLevels } from '../merge/answer';
import { listNodes } from '../read/listing';
import { partialsOf } from '../merge/partials';
import { rowsToRemove } from '../read/removal';
import { RenamedValues } from '../../results/renamed-values';
import { Topology } from '../topology';
import type { Views } from '../read/views';
import { finish, type Work } from '../work';

export type Source = Omit<TopologySource, 'name'>;

/** Every stream that the topology names is defined for it. */
function build(source: Source) {
  const names = [source.stream, source.merge?.stream, ...source.levels.map(({ stream }) => stream)];
  const { streams, topologies } = solutionSchema.parse({
    name: 'test',
    streams: [...new Set(names)].flatMap((name) => (name ? { name } : [])),
    topologies: [{ name: 'test', ...source }],
  });
  return new Topology(topologies[0]!, {
    owner: 'test',
    streams,
    identityOf: (_, id) => ({ id }),
    streamIdOf: (id) => id,
    renamedValuesOf: () => RenamedValues.NONE,
  });
}

/** A topology with a clock and a store in memory. */
export class Rig {
  topology: Topology;
  nowMs = 1_700_000_000_000;
  readonly stored = new Map<EntryId, Stored>();

  constructor(private source: Source) {
    this.topology = build(source);
  }

  /** Results for the leaves, each a millisecond after the last. */
  send(...results: Fields[]) {
    return this.sendTo(this.source.stream!, ...results);
  }

  sendTo(stream: string, ...results: Fields[]) {
    results.forEach((data) =>
      this.topology.take(stream, { data, time: msToNanos(++this.nowMs) }, this.nowMs, this.nowMs)
    );
    return this;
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
    for (const [id, state] of this.topology.takeEntries()) {
      void (state === null ? this.stored.delete(id) : this.stored.set(id, state));
    }
  }

  restart() {
    this.commit();
    this.topology = build(this.source);
    [...this.stored].reverse().forEach(([id, state]) => this.topology.restore(id, state));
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

  ask<Outcome>(read: (views: Views) => Work<Outcome>) {
    const outcome = this.topology.ask(read);
    this.settle();
    return outcome;
  }

  list(query: NodeQuery) {
    return this.ask((views) => listNodes(views, nodeQuerySchema.parse(query)));
  }

  async remove(level: string, id: string, below = false) {
    this.topology.remove(await this.ask((views) => rowsToRemove(views, { level, id, below })));
  }

  /** What this would answer a front end, after a trip through JSON. */
  async answerTo({ topology: { plan } }: Rig) {
    const wanted = {
      levels: wantedLevels(plan).map(({ name }) => name),
      kpis: plan.kpis.overLeaves.map(({ name }) => name),
    };
    const partials = await this.ask((views) => partialsOf(views.rollup, wanted, 0n));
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
