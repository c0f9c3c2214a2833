import { Problem } from '../../model/api/problem';
import type { Hosted, Revision } from '../../partition/hosted';
import type { Survey } from '../../partition/share';
import type { Transaction } from '../../partition/transaction';
import { misfitOf } from '../../solution/conflicts';
import type { Solution } from '../../solution/solution';
import { recordRevision } from '../catalogue';
import type { Censuses } from '../censuses';
import { raiseFences } from '../exchange/fences';
import type { Post } from '../exchange/post';
import { listOf } from '../partitions';
import { refuseUnfit, targetsOf } from '../stages';

function moves(stateId: string, current: Solution, next: Solution): boolean {
  const after = next.stages.get(stateId);
  return after !== undefined && after.collection !== current.stages.get(stateId)?.collection;
}

export class EventsOnTheirWay extends Problem {
  constructor(partitions: readonly string[]) {
    super(
      409,
      `Events that this would strand are waiting for ${listOf(partitions)}. ` +
        'Start an engine for them if there is none, or pause the stream for a moment.'
    );
  }
}

/** Lets a solution be edited or deleted only if that strands nothing in any partition, or on the way to one. */
export class Guard {
  constructor(
    private readonly post: Post,
    private readonly censuses: Censuses
  ) {}

  async survey(current: Solution, next: Solution): Promise<Survey> {
    refuseUnfit(next);
    await this.censuses.refresh();
    return {
      keysOf: (stateId) => this.censuses.of(stateId).sessions,
      moves: (stateId) => moves(stateId, current, next),
    };
  }

  async approve(transaction: Transaction, current: Hosted | undefined, next: Revision | undefined): Promise<void> {
    if (next) {
      refuseUnfit(next.solution);
    }
    if (current) {
      await this.retire(transaction, current, next?.solution);
    }
    if (current && next) {
      recordRevision(transaction, current, next.record);
    }
  }

  private async retire(
    transaction: Transaction,
    { solution, record }: Hosted,
    next: Solution | undefined
  ): Promise<void> {
    const kept = new Set(next && targetsOf(next));
    const mustBeEmpty = solution.aggregators
      .filter(
        (aggregator) => !next || misfitOf(aggregator, next) !== undefined || moves(aggregator.stateId, solution, next)
      )
      .map(({ stateId }) => stateId);
    const retired = targetsOf(solution).filter((target) => !kept.has(target) || mustBeEmpty.includes(target));
    if (retired.length === 0) {
      return;
    }
    await this.post.member.directory.refresh();
    this.refuseWaiting(retired);

    // That was for the message. What counts is the same check in the commit itself.
    this.post.also(transaction, async (sql) => {
      await raiseFences(sql, retired, record.revision + 1);
      const found = await sql(
        `SELECT FROM weir.censuses WHERE owner = ANY ($1)
         UNION ALL SELECT FROM weir.parcels WHERE target = ANY ($2) AND events > 0 LIMIT 1`,
        mustBeEmpty,
        retired
      );
      if (found.length > 0) {
        throw new Error('events have just arrived that the change would strand');
      }
      await sql('DELETE FROM weir.censuses WHERE owner = ANY ($1)', retired);
    });
  }

  private refuseWaiting(retired: readonly string[]): void {
    const waiting = this.post.member.directory.backlogs.filter(
      ({ target, events }) => events > 0 && retired.includes(target)
    );
    if (waiting.length > 0) {
      const partitions = [...new Set(waiting.map(({ destination }) => destination))].sort();
      throw new EventsOnTheirWay(partitions);
    }
  }
}
