import { type TimedBatch, withRows } from '../../batch/batch';
import { Faults } from '../../batch/faults';
import { Problem } from '../../model/api/problem';
import { streamsTo } from '../../plan/ways';
import type { Aggregator } from '../../sessions/aggregator';
import { changesField } from '../../streams/rejected/path';
import type { Stage } from '../../streams/stream';

import { Partners } from './partners';
import { type Inlet, type Reach, hasShapeOf, inletAt, marginMsOf, nameOf } from './reach';
import type { Rebuild } from './rebuild';
import { type Span, reachesInto } from './span';
import type { Work } from './work';

function unlike(aggregate: Aggregator): Problem {
  return new Problem(
    409,
    `The periods of ${nameOf(aggregate)} have anchors, so some reach beyond this range, and their events there were ` +
      "counted without what today's values need. Choose a range that has all events from before that edit."
  );
}

function faultsOf(aggregator: Aggregator, batch: TimedBatch): Faults {
  const faults = new Faults();
  aggregator.check(batch, faults);
  return faults;
}

/**
 * Periods with anchors share no bound, so any range cuts some of them. A recomputation takes just the events in its range,
 * and this adds the others of those periods as they were counted. Each event then counts once, even if its anchor has changed.
 */
export class Margins {
  private readonly replays: Partners[];

  constructor(
    work: Work,
    private readonly reach: Reach,
    private readonly span: Span,
    private readonly rebuild: Rebuild
  ) {
    const marginMs = marginMsOf(reach);
    const sides = [
      { fromMs: span.fromMs - marginMs, toMs: span.fromMs },
      { fromMs: span.toMs, toMs: span.toMs + marginMs },
    ];
    const all = { ...reach, partners: [reach.root, ...reach.partners] };
    this.replays = sides
      .filter(({ fromMs, toMs }) => fromMs < toMs)
      .map((side) => new Partners(work, all, side, (stage, batch) => this.add(stage, batch)));
  }

  async catchUp(between: () => unknown): Promise<void> {
    for (const replay of this.replays) {
      await replay.catchUp(between);
    }
  }

  dispose(): void {
    this.replays.forEach((replay) => replay.dispose());
  }

  private add(stage: Stage, batch: TimedBatch): void {
    const [inlet, met] = [inletAt(this.reach, stage), stage.step.aggregator];
    // The range cuts no period of another shape.
    if (!inlet?.periods.anchoring || !met || !hasShapeOf(inlet.aggregate, met)) {
      return;
    }
    const { rows, times } = batch;
    const faults = faultsOf(met, batch);
    const isCut = (row: number): boolean =>
      faults.reasonFor(row) === undefined &&
      reachesInto(this.span, inlet.periods(times.get(row), met.table.keys.anchorAt(row)));
    const counted = withRows(batch, rows.filter(isCut));
    if (counted.rows.length > 0 && !this.canTake(inlet, met, counted)) {
      throw unlike(inlet.aggregate);
    }
    this.rebuild.add(inlet.aggregate, counted);
  }

  private canTake({ stream, aggregate }: Inlet, met: Aggregator, batch: TimedBatch): boolean {
    const way = streamsTo(stream).flatMap(({ steps }) => steps);
    const before = way.slice(
      0,
      way.findIndex(({ aggregator }) => aggregator === aggregate)
    );
    const faults = faultsOf(this.rebuild.twinOf(aggregate), batch);
    return (
      aggregate.reads.every((field) => met.reads.includes(field) || !changesField(before, field)) &&
      batch.rows.every((row) => faults.reasonFor(row) === undefined)
    );
  }
}
