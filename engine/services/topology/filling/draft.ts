import { NO_TRAILS, type TimedBatch } from '../../../batch/batch';
import { Faults } from '../../../batch/faults';
import { resultsLedger } from '../../../partition/ledgers';
import type { ResultBlock, ResultRows } from '../../../results/block/block';
import type { TimeRange } from '../../../results/filter';
import type { Part, Recipe } from '../../../results/result';
import { loadRecipe } from '../../../results/storage';
import type { Moment } from '../../../topology/reports/intake';
import { Reports } from '../../../topology/reports/reports';
import { type ReadContext, StoredResults } from '../../results/results';

import type { FillSite } from './site';

/** The results that the topology cannot use. */
export interface Rejections {
  count: number;
  firstReason: string | null;
}

/** A second set of a topology's tables. It starts empty, and takes stored results by the same rules as live ones. */
export class Draft {
  readonly reports: Reports;
  readonly rejections: Rejections = { count: 0, firstReason: null };
  /** For each stream, its results as they were when it was first scanned, and the number of the last that was seen. */
  private readonly streams = new Map<string, { stored: StoredResults; upTo: number }>();
  private countedBytes = 0;

  constructor(
    readonly site: FillSite,
    private readonly context: ReadContext
  ) {
    this.reports = new Reports(site.topology.plan);
  }

  /** Takes those that `choose` gives of the current results in a range of time. */
  async scan(stream: string, range: TimeRange, choose: (found: ResultRows) => Int32Array): Promise<void> {
    const stored = this.streams.get(stream)?.stored ?? (await this.open(stream));
    this.streams.set(stream, { stored, upTo: stored.end });
    for await (const found of stored.scan(range)) {
      this.takeStored(stream, { block: found.block, rows: choose(found) });
    }
  }

  /** Takes every revision that has been stored since, as the topology has. Returns how many. */
  async catchUp(): Promise<number> {
    const { hosted } = this.site;
    let count = 0;
    for (const [stream, position] of this.streams) {
      if (hosted.ledgerEnd(resultsLedger(position.stored.stream)) > position.upTo) {
        const stored = await this.open(stream);
        for await (const found of stored.scanRevisions({}, position.upTo)) {
          this.takeStored(stream, found);
        }
        count += stored.end - position.upTo;
        position.upTo = stored.end;
      }
    }
    return count;
  }

  /** `moment` is when the results first came, so that a leaf that has long been silent is stale at once. */
  take(stream: string, batch: TimedBatch, moment: Moment): void {
    const { reports } = this;
    const faults = new Faults();
    reports.take(stream, batch, moment, faults);
    reports.forgetChanges();
    for (const row of faults.isEmpty ? [] : batch.rows) {
      this.countRejection(faults.reasonFor(row));
    }
    const grownBytes = Math.max(0, reports.bytes - this.countedBytes);
    this.context.memory.take(grownBytes);
    this.countedBytes += grownBytes;
  }

  countRejection(reason: string | undefined): void {
    if (reason !== undefined) {
      this.rejections.count += 1;
      this.rejections.firstReason ??= reason;
    }
  }

  private open(stream: string): Promise<StoredResults> {
    this.site.checkCurrent();
    return StoredResults.open(this.context, this.site.hosted, stream);
  }

  private takeStored(stream: string, { block, rows: found }: ResultRows): void {
    const { topology, runtime } = this.site;
    this.site.checkCurrent();
    const rows = this.withoutWaitingParts(stream, block, found);
    if (rows.length > 0) {
      block.decode(topology.fieldsOf(stream));
      const trails = { ...NO_TRAILS, part: partsOf(block) };
      const nowMs = runtime.context.clock.nowMs();
      const arrivedMs = block.releasedMs ?? nowMs - runtime.steady.ageOf(block.atMs);
      const batch = { events: block, rows, times: block.times, trails, scope: undefined };
      this.take(stream, batch, { nowMs, arrivedMs, steadyMs: block.atMs });
    }
  }

  /** A part that the topology has rejected is added when it is re-sent. */
  private withoutWaitingParts(stream: string, block: ResultBlock, rows: Int32Array): Int32Array {
    const { feeds, reports } = this.site.topology;
    const { rejected } = reports.notes;
    if (rejected.size === 0 || !block.parts || feeds.some((feed) => feed.stream === stream && feed.isRevisable)) {
      return rows;
    }
    return rows.filter((row) => !rejected.has(String(block.column('meta.id').value(row))));
  }
}

/** A report is stored, so its recipe must be as it was released, without the renames that reading adds. */
function partsOf({ parts }: ResultBlock): (row: number) => Part | undefined {
  const recipes = new Map<Recipe, Recipe>();
  return (row) => {
    const part = parts?.has(row) ? parts.part(row) : undefined;
    if (part?.recipe.renamed && !recipes.has(part.recipe)) {
      recipes.set(part.recipe, loadRecipe(JSON.stringify({ ...part.recipe, renamed: undefined })));
    }
    return part?.recipe.renamed ? { ...part, recipe: recipes.get(part.recipe) as Recipe } : part;
  };
}
