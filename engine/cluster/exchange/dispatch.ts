import { type TimedBatch, itemAt } from '../../batch/batch';
import { Faults, eachSoundRun } from '../../batch/faults';
import type { TimedItem } from '../../batch/item';
import type { Deduplicate } from '../../operators/deduplicate/deduplicate';
import type { Output, StatefulFunction } from '../../operators/operator';
import type { HoldChange } from '../../operators/deduplicate/id-holds';
import { saveResults } from '../../results/storage';
import type { Detour, Turn } from '../../streams/item';
import type { Resending } from '../../streams/rejected/resend';
import type { Step, Stream } from '../../streams/stream';
import { stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';
import type { Hosted } from '../../partition/hosted';
import { Outbox } from '../../partition/outbox';
import { type SavedRejection, saveRejection } from '../../services/rejected/rejection-format';
import { type SavedTrail, saveTrail } from '../../services/rejected/trail-format';
import type { Transaction } from '../../partition/transaction';
import { HOME, poolOf } from '../partitions';
import { type Stage, routerOf, solePartitionOf, stagesOf } from '../stages';

import type { Items, Recalls } from './parcels';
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
}

function trailsOf(items: readonly TimedItem[]): SavedTrail[] {
  return items.map((item) => saveTrail(item, item.data));
}

/** Hands every item that reaches a stage to that stage's partition, even if this is the one. Home's kind of outbox. */
export class Dispatch extends Outbox implements Detour {
  readonly detour: Detour = this;
  /** The function whose items are being delivered, and so are not handed on again. */
  arriving: StatefulFunction | undefined;
  private readonly routes = new Map<StatefulFunction, Route>();
  private readonly recalls = new Map<Deduplicate, Recalls['recalls']>();
  private batchNumber = 0;

  constructor(
    transaction: Transaction,
    hosted: Hosted,
    protected readonly post: Post
  ) {
    super(transaction, hosted);
  }

  takesBatch({ function: operator, tally }: Step, given: TimedBatch, out: Output, { backfill }: Turn): boolean {
    const next = operator as StatefulFunction;
    if (next === this.arriving) {
      return false;
    }
    const { pick, bundles } = this.routes.get(next) ?? this.openRoute(next);
    const faults = new Faults();
    next.check(given, faults);
    eachSoundRun(given, faults, out, (run) => {
      // They are counted where they arrive.
      tally.in -= run.rows.length;
      for (const row of run.rows) {
        const item = itemAt(run, row) as TimedItem;
        const { items, batches } = bundles[pick(item.data)] as Bundle;
        const batch = batches.at(-1);
        items.push(item);
        if (batch?.number === this.batchNumber) {
          batch.count += 1;
        } else {
          batches.push({ number: this.batchNumber, count: 1, backfill });
        }
      }
    });
    return true;
  }

  takesResults(_stream: Stream, _results: TimedBatch): boolean {
    return false;
  }

  takesHoldChange(holder: Deduplicate, change: HoldChange): boolean {
    return this.recall(holder, () => change);
  }

  takesResending(holder: Deduplicate, { id }: Stream, { rejected, mended, ...rest }: Resending): boolean {
    return this.recall(holder, () => ({
      ...rest,
      stream: id,
      rejected: saveRejection(rejected, this.transaction.nowMs),
      mended: mended ? stringifyJson(mended) : null,
    }));
  }

  takesSettlement(_stream: Stream, _ticket: string): boolean {
    return false;
  }

  endBatch(): void {
    this.batchNumber += 1;
  }

  override flush(): void {
    super.flush();
    // First, so that a retry in this same commit finds its id held.
    for (const [{ journal }, recalls] of this.recalls) {
      const stage = stagesOf(this.hosted.solution).get(journal.owner) as Stage;
      const { partitions } = poolOf(stage.collection, this.post.member.partitions);
      const destination = partitions[solePartitionOf(stage, partitions.length)] as string;
      const events = recalls.filter((each) => 'rejected' in each).length;
      this.post.send(
        this.transaction,
        this.hosted,
        { destination, target: journal.owner, events },
        { kind: 'recalls', recalls }
      );
    }
    for (const [{ journal }, { bundles }] of this.routes) {
      for (const { destination, items, batches } of bundles.filter((bundle) => bundle.items.length > 0)) {
        this.post.send(
          this.transaction,
          this.hosted,
          { destination, target: journal.owner, events: items.length },
          {
            kind: 'items',
            items: saveResults(items),
            lateFrom: items.map(({ lateFrom }) => lateFrom ?? null),
            batches: batches.map(({ count, backfill }) => ({ count, backfill })),
            trails: trailsOf(items),
          }
        );
      }
    }
  }

  private recall(holder: Deduplicate, saved: () => Recalls['recalls'][number]): boolean {
    if (holder === this.arriving) {
      return false;
    }
    const recalls = this.recalls.get(holder) ?? [];
    this.recalls.set(holder, recalls);
    recalls.push(saved());
    return true;
  }

  private openRoute(next: StatefulFunction): Route {
    const stage = stagesOf(this.hosted.solution).get(next.journal.owner) as Stage;
    const { partitions } = poolOf(stage.collection, this.post.member.partitions);
    const route = {
      pick: routerOf(stage, partitions.length),
      bundles: partitions.map((destination) => ({ destination, items: [], batches: [] })),
    };
    this.routes.set(next, route);
    return route;
  }
}

/** Also hands results, rejected events and counts to home, which alone keeps them. */
export class HomewardDispatch extends Dispatch {
  private readonly outputs = new Map<string, Leaving>();

  override takesResults(stream: Stream, results: TimedBatch): boolean {
    if (stream.readers.length > 0 || (!results.scope && this.keeps(stream.name))) {
      results.rows.forEach((row) => this.outputOf(stream.name).results.push(itemAt(results, row) as TimedItem));
    }
    return true;
  }

  override takesSettlement(stream: Stream, ticket: string): boolean {
    this.outputOf(stream.name).settled.push(ticket);
    return true;
  }

  override keepRejection(stream: string, saved: SavedRejection): void {
    this.outputOf(stream).rejections.push(saved);
  }

  override flush(): void {
    super.flush();
    for (const { name, record, readers } of this.hosted.solution.streams.values()) {
      const { results, rejections, settled } = this.outputOf(name);
      const events = results.length + rejections.length;
      const counts = record.takeCounts();
      const trails = readers.length > 0 ? trailsOf(results) : [];
      if (counts || events + settled.length > 0) {
        this.post.send(
          this.transaction,
          this.hosted,
          { destination: HOME, target: record.owner, events },
          { kind: 'output', results: saveResults(results), trails, rejections, settled, counts }
        );
      }
    }
  }

  private outputOf(stream: string): Leaving {
    const output = this.outputs.get(stream) ?? { results: [], rejections: [], settled: [] };
    this.outputs.set(stream, output);
    return output;
  }
}
