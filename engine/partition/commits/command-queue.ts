import type { Settings } from '../../model/settings';
import { type Scope, keyOf } from '../scope';
import type { State } from '../state';

/** What a command prepares takes more memory than what it holds. */
const MAX_PREPARED_BYTES = 1024 * 1024;

/** An organisation takes at most this share of the places that the others leave. */
const OWN_SHARE = 15 / 16;

export interface CommandOptions {
  /**
   * The solution that it may change, or ENGINE_SCOPE if it changes none. Without a scope it may change any,
   * and so it waits while any is busy with a long request or a rollback.
   */
  scope?: Scope | undefined;
  /** For input: the size of what it holds while it waits. Only input is turned away when the queue is full. */
  bytes?: number | undefined;
  /**
   * It reads the store, or needs memory and the store to agree, so no other of its scope shares its commit. Any other
   * command may be run again, if one that followed it in its transaction has failed.
   */
  alone?: boolean | undefined;
  /** What it waits for before it begins. Other scopes go on meanwhile. */
  ready?: Promise<unknown> | undefined;
  /** Work that needs no turn of its own, such as parsing. It is called at most once, if a commit leaves time for it. */
  prepare?: ((state: State) => void) | undefined;
}

/** The commands of one scope, in their order. */
export interface Lane<Queued> {
  readonly scope: Scope | undefined;
  readonly waiting: Queued[];
}

interface OrgQueue<Queued> {
  length: number;
  /** The one that has waited longest for a turn comes first. */
  lanes: Map<string, Lane<Queued>>;
}

/** Commands that wait for their turn, by organisation and scope. */
export class CommandQueue<Queued extends CommandOptions> {
  length = 0;
  readonly unscoped: Lane<Queued> = { scope: undefined, waiting: [] };
  private readonly orgs = new Map<number, OrgQueue<Queued>>();
  private readonly unprepared = new Set<Queued>();
  private preparedBytes = 0;

  constructor(private readonly settings: Pick<Settings, 'maxQueuedRequests'>) {}

  isFullFor(org: number | undefined): boolean {
    const own = org === undefined ? 0 : (this.orgs.get(org)?.length ?? 0);
    return own >= (this.settings.maxQueuedRequests - (this.length - own)) * OWN_SHARE;
  }

  push(queued: Queued): void {
    this.laneOf(queued.scope).waiting.push(queued);
    this.count(queued.scope, 1);
    if (queued.prepare) {
      this.unprepared.add(queued);
    }
  }

  /** Puts commands that were taken back in front of their lane. */
  putBack(scope: Scope | undefined, commands: readonly Queued[]): void {
    this.laneOf(scope).waiting.unshift(...commands);
    this.count(scope, commands.length);
  }

  take(lane: Lane<Queued>): Queued {
    const queued = lane.waiting.shift() as Queued;
    this.count(lane.scope, -1);
    this.unprepared.delete(queued);
    this.preparedBytes = 0;
    return queued;
  }

  /** The lanes of each organisation, but for those that are empty and that `isInUse` does not claim. */
  lanesByOrg(isInUse: (lane: Lane<Queued>) => boolean): Array<Array<Lane<Queued>>> {
    for (const [org, { lanes }] of this.orgs) {
      lanes.forEach((lane, key) => lane.waiting.length > 0 || isInUse(lane) || lanes.delete(key));
      if (lanes.size === 0) {
        this.orgs.delete(org);
      }
    }
    return Array.from(this.orgs.values(), ({ lanes }) => [...lanes.values()]);
  }

  /** The lane has had its turn. */
  sendToBack(lane: Lane<Queued>): void {
    const lanes = lane.scope && this.orgs.get(lane.scope.org)?.lanes;
    if (lane.scope && lanes && lanes.size > 1) {
      lanes.delete(keyOf(lane.scope));
      lanes.set(keyOf(lane.scope), lane);
    }
  }

  prepare(state: State): void {
    for (const queued of this.unprepared) {
      if (this.preparedBytes + (queued.bytes ?? 0) > MAX_PREPARED_BYTES) {
        return;
      }
      this.preparedBytes += queued.bytes ?? 0;
      this.unprepared.delete(queued);
      queued.prepare?.(state);
    }
  }

  private laneOf(scope: Scope | undefined): Lane<Queued> {
    if (!scope) {
      return this.unscoped;
    }
    const queue = this.orgs.get(scope.org) ?? { length: 0, lanes: new Map<string, Lane<Queued>>() };
    const lane = queue.lanes.get(keyOf(scope)) ?? { scope, waiting: [] };
    this.orgs.set(scope.org, queue);
    queue.lanes.set(keyOf(scope), lane);
    return lane;
  }

  private count(scope: Scope | undefined, commands: number): void {
    const queue = scope && this.orgs.get(scope.org);
    this.length += commands;
    if (queue) {
      queue.length += commands;
    }
  }
}
