import { type TimedBatch, itemAt } from '../../batch/batch';
import type { TimedItem } from '../../batch/item';
import type { Exchange, Message, StreamContext } from '../../exchange/context';
import type { Hosted } from '../../partition/hosted';
import type { Keeping } from '../../partition/kept/keeper';
import type { StoredSegment } from '../../partition/kept/segment';
import { Outbox } from '../../partition/outbox';
import type { Transaction } from '../../partition/transaction';
import { saveResults } from '../../results/storage';
import { screen } from '../../streams/flow';
import { type SavedRejection, saveRejection } from '../../streams/rejected/saved-rejection';
import { type SavedTrail, saveTrail } from '../../streams/rejected/saved-trail';
import type { Stage, Stream } from '../../streams/stream';
import { stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';
import { COORDINATOR, poolOf } from '../partitions';
import { partitionOf } from '../stages';

import type { Items, Recalls } from './messages';
import type { Post } from './post';

interface Bundle {
  destination: string;
  items: TimedItem[];
  batches: Array<Items['batches'][number] & { number: number }>;
}

/** What is on its way to the partitions of one stage. */
interface Route {
  pick(data: Fields): number;
  bundles: Bundle[];
}

interface Leaving {
  results: TimedItem[];
  rejections: SavedRejection[];
  settled: string[];
  kept: StoredSegment[];
}

function trailsOf(items: readonly TimedItem[]): SavedTrail[] {
  return items.map((item) => saveTrail(item, item.data));
}

/** Sends every message for a stage to that stage's partition, even if this is the one. Home's kind of outbox. */
export class Dispatch extends Outbox<Transaction> implements Exchange {
  /** The address whose message is being delivered. What that makes for the same address is not sent again. */
  arriving: string | undefined;
  private readonly routes = new Map<Stage, Route>();
  private readonly recalls = new Map<Stage, Map<string, Recalls['recalls']>>();
  private batchNumber = 0;

  constructor(
    transaction: Transaction,
    hosted: Hosted,
    protected readonly post: Post
  ) {
    super(transaction, hosted);
  }

  override get exchange(): Exchange {
    return this;
  }

  protected override get keeping(): Keeping {
    return { ...super.keeping, hasFates: false };
  }

  send(address: string, message: Message, context: StreamContext): void {
    const { stages, exchange } = this.hosted.solution;
    const stage = stages.get(address);
    if (!stage || address === this.arriving) {
      exchange.send(address, message, context);
    } else if (message.kind === 'events') {
      screen(stage, message.batch, context, (run) => this.route(stage, run, context));
    } else if (message.kind === 'end') {
      this.endBatch();
    } else if (message.kind === 'hold') {
      this.recall(stage, message.change);
    } else if (message.kind === 'resend') {
      const { rejected, mended, ...rest } = message.resending;
      const saved = saveRejection(rejected, this.transaction.nowMs);
      this.recall(
        stage,
        {
          ...rest,
          stream: message.stream,
          rejected: saved,
          mended: mended ? stringifyJson(mended) : null,
        },
        rejected.item.revision?.id[1]
      );
    }
  }

  endBatch(): void {
    this.batchNumber += 1;
  }

  override flush(): void {
    const { transaction, hosted, post } = this;
    super.flush();
    // First, so that a retry in this same commit finds its id held.
    for (const [{ address }, byPartition] of this.recalls) {
      for (const [destination, recalls] of byPartition) {
        const events = recalls.filter((each) => 'rejected' in each).length;
        post.send(transaction, hosted, { destination, target: address, events }, { kind: 'recalls', recalls });
      }
    }
    for (const [{ address }, { bundles }] of this.routes) {
      for (const { destination, items, batches } of bundles.filter((bundle) => bundle.items.length > 0)) {
        const content: Items = {
          kind: 'items',
          items: saveResults(items),
          lateFrom: items.map(({ lateFrom }) => lateFrom ?? null),
          batches: batches.map(({ count, backfill }) => ({ count, backfill })),
          trails: trailsOf(items),
        };
        post.send(transaction, hosted, { destination, target: address, events: items.length }, content);
      }
    }
  }

  private partitionsOf({ collection }: Stage): string[] {
    return poolOf(collection, this.post.member.partitions).partitions;
  }

  private route(stage: Stage, batch: TimedBatch, { backfill }: StreamContext): void {
    const { pick, bundles } = this.routes.get(stage) ?? this.openRoute(stage);
    for (const row of batch.rows) {
      const item = itemAt(batch, row) as TimedItem;
      const { items, batches } = bundles[pick(item.data)] as Bundle;
      const last = batches.at(-1);
      items.push(item);
      if (last?.number === this.batchNumber && last.backfill === backfill) {
        last.count += 1;
      } else {
        batches.push({ number: this.batchNumber, count: 1, backfill });
      }
    }
  }

  /** `group` is that of a result, for its aggregate. */
  private recall(stage: Stage, recall: Recalls['recalls'][number], group = ''): void {
    const partitions = this.partitionsOf(stage);
    const destination = partitions[partitionOf(stage, group, partitions.length)] as string;
    const byPartition = this.recalls.get(stage) ?? new Map<string, Recalls['recalls']>();
    const recalls = byPartition.get(destination) ?? [];
    this.recalls.set(stage, byPartition.set(destination, recalls));
    recalls.push(recall);
  }

  private openRoute(stage: Stage): Route {
    const partitions = this.partitionsOf(stage);
    const route = {
      pick: (data: Fields) => partitionOf(stage, stage.step.aggregator?.keyOf(data) ?? '', partitions.length),
      bundles: partitions.map((destination) => ({ destination, items: [], batches: [] })),
    };
    this.routes.set(stage, route);
    return route;
  }
}

/** Also sends results, rejected and kept events, and counts to home, which alone keeps them. */
export class WorkerDispatch extends Dispatch {
  /** By the address of their stream. */
  private readonly outputs = new Map<string, Leaving>();

  protected override get keeping(): Keeping {
    return {
      hasFates: false,
      givesNumbers: false,
      store: (root, segment) => this.outputOf(root.address).kept.push(segment),
    };
  }

  override send(address: string, message: Message, context: StreamContext): void {
    if (message.kind === 'settle') {
      this.outputOf(address).settled.push(message.ticket);
    } else if (message.kind === 'results') {
      const { batch } = message;
      const { name, readers } = [...this.hosted.solution.streams.values()].find(
        (each) => each.address === address
      ) as Stream;
      for (const row of readers.length > 0 || (!batch.scope && this.keeps(name)) ? batch.rows : []) {
        this.outputOf(address).results.push(itemAt(batch, row) as TimedItem);
      }
    } else {
      super.send(address, message, context);
    }
  }

  override keepRejection(stream: string, saved: SavedRejection): void {
    this.outputOf(this.hosted.solution.stream(stream).address).rejections.push(saved);
  }

  override flush(): void {
    super.flush();
    for (const { address, record, readers } of this.hosted.solution.streams.values()) {
      const { results, rejections, settled, kept } = this.outputOf(address);
      const events = results.length + rejections.length;
      const counts = record.takeCounts();
      const trails = readers.length > 0 || results.some(({ replaces }) => replaces) ? trailsOf(results) : [];
      if (counts || events + settled.length + kept.length > 0) {
        this.post.send(
          this.transaction,
          this.hosted,
          { destination: COORDINATOR, target: address, events },
          { kind: 'output', results: saveResults(results), trails, rejections, settled, kept, counts }
        );
      }
    }
  }

  private outputOf(address: string): Leaving {
    const output = this.outputs.get(address) ?? { results: [], rejections: [], settled: [], kept: [] };
    this.outputs.set(address, output);
    return output;
  }
}
