import { SECOND_MS } from '../model/duration';
import { SpaceClaim, spaceNamed } from '../store/postgres/space';

import type { Member, Running } from './member';
import { MAX_SPACES } from './partitions';
import { pause, until } from './waiting';

const RETRY_MS = SECOND_MS / 2;

/** What an engine's group has given it. */
export interface Assignment {
  has(partition: string): boolean;
  /** The group has confirmed it just now. */
  isFresh(): boolean;
}

export interface KeeperSetup<Part> {
  member: Member;
  engineId: string;
  assignment: Assignment;
  /** The keeper fills it. */
  running: Map<string, Part>;
  open(partition: string, claim: SpaceClaim): Promise<Part>;
  onChange(): void;
}

/** Runs the partitions that Kafka assigns to this engine. Only the claims keep the data safe: an assignment may be stale. */
export class Keeper<Part extends Running> {
  constructor(private readonly setup: KeeperSetup<Part>) {}

  /** Resolves once the engine is stopping and the partition is closed. */
  async keep(partition: string, stopping: AbortSignal): Promise<void> {
    const { member, assignment } = this.setup;
    while (await until(() => assignment.has(partition), stopping)) {
      try {
        await this.run(partition, stopping);
      } catch (error) {
        member.log.warn(`The partition ${partition} cannot run here just now: ${(error as Error).message}`);
        await pause(RETRY_MS, stopping);
      }
    }
  }

  private async run(partition: string, stopping: AbortSignal): Promise<void> {
    const { member, engineId, assignment, running, open, onChange } = this.setup;
    const { database, directory, log } = member;
    const space = await spaceNamed(database, partition);
    if (space >= MAX_SPACES) {
      throw new Error(`a cluster has at most ${MAX_SPACES - 1} partitions`);
    }
    // An engine that was paused must not take back what it has lost, but one that only misses the broker may go on.
    await directory.refresh();
    if (!assignment.has(partition) || (!assignment.isFresh() && directory.spaceOf(partition)?.holder !== engineId)) {
      return pause(RETRY_MS, stopping);
    }

    const claim = await SpaceClaim.take(database, space, engineId);
    const part = await open(partition, claim);
    log.info(`Running the partition ${partition}, in epoch ${claim.epoch}`);
    running.set(partition, part);
    onChange();
    await until(
      () =>
        claim.lost.aborted || (directory.spaceOf(partition)?.epoch ?? 0) > claim.epoch || !assignment.has(partition),
      stopping
    );

    log.info(
      `Leaving the partition ${partition}${claim.lost.aborted ? `: ${(claim.lost.reason as Error).message}` : ''}`
    );
    running.delete(partition);
    onChange();
    await part.close();
    await pause(claim.lost.aborted ? RETRY_MS : 0, stopping);
  }
}
