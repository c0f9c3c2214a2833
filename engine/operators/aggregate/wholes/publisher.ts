import { batchesOf } from '../../../batch/batch';
import { type TimedItem, timedItem } from '../../../batch/item';
import type { StreamContext } from '../../../exchange/context';
import type { ReleaseReason } from '../../../model/api/results';
import { Notes } from '../../../results/notes';
import type { Part, Recipe } from '../../../results/result';
import { keyEndOf } from '../../../results/result-key';
import type { Revising, Revision } from '../../../results/revision';
import { type SessionSource, describeResult } from '../../../sessions/meta';
import type { ArchiveBacklog } from '../../../state/loading';
import { nanosToMs } from '../../../time/instant';
import { pack } from '../../../values/packing';
import type { Fields } from '../../../values/value';
import type { Setup } from '../../operator';
import { settleWaiting } from '../../waiting-revisions';

import { areEquivalent } from './same-totals';
import { emptied, fieldsOf, summaryOf } from './totals';
import { type Placed, type Totals, type Whole, boundsOf, spanCovering, stands, unionOf } from './whole';
import type { WholeFiles } from './whole-files';

/** As many as a slow function downstream may get at once. */
const BATCH_ROWS = 256;

/** A result's next revision, or its first. */
export interface Draft extends Placed {
  earlier: Whole | undefined;
  totals: Totals;
  isPartial: boolean;
  reason: ReleaseReason;
  /** The number of the session that it comes from, or one that no session has. */
  session: number;
  /** Its id, which may end in a digest of what it holds. */
  id: string;
  idEnd?: ((fields: Fields) => string) | undefined;
  isLate?: boolean;
  /** Whether it meets today's functions and tables, if not as the context says. One that is held back remembers that. */
  isAfresh?: boolean | undefined;
}

/** What a publisher needs of its aggregate. */
export interface Publishing {
  readonly setup: Setup;
  readonly source: SessionSource;
  readonly takesLateEvents: boolean;
  /** The recipe by which a result of this one carries its states; undefined if it carries none. */
  partRecipeOf(recipe: Recipe): Recipe | undefined;
}

/** Stands between an aggregate's wholes and their publisher, where a change in one period reaches into others. */
export interface Relay extends ArchiveBacklog {
  /** It hands them on when it settles. */
  take(drafts: readonly Draft[], context: StreamContext): void;
}

/** Hands on revisions, has those withdrawn that get less far than the one before, and files them. */
export class Publisher {
  relay: Relay | undefined;
  /** While it holds back: by whole, the step from its last revision to what it is now. */
  private held: Map<number, Draft> | undefined;

  constructor(
    private readonly host: Publishing,
    private readonly files: WholeFiles
  ) {}

  /** No two may be of one result. Those that change nothing are left out, unless the context is afresh. */
  publish(drafts: readonly Draft[], context: StreamContext): void {
    return this.relay ? this.relay.take(drafts, context) : this.handOn(drafts, context);
  }

  /** As `publish`, but past the relay. */
  handOn(drafts: readonly Draft[], context: StreamContext): void {
    const { held } = this;
    if (held) {
      return drafts.forEach((draft) => this.holdBack(held, draft, context));
    }
    const { isAfresh = false } = context;
    const isAsSaid = (draft: Draft): boolean => (draft.isAfresh ?? isAfresh) === isAfresh;
    this.emit(drafts.filter(isAsSaid), context);
    this.emit(
      drafts.filter((draft) => !isAsSaid(draft)),
      { ...context, isAfresh: !isAfresh }
    );
  }

  private emit(drafts: readonly Draft[], context: StreamContext): void {
    const { setup } = this.host;
    for (let from = 0; from < drafts.length; from += BATCH_ROWS) {
      const made = drafts.slice(from, from + BATCH_ROWS).flatMap((draft) => this.make(draft, context) ?? []);
      for (const batch of batchesOf(made.flatMap(({ item }) => item ?? []))) {
        setup.emit(batch, context);
      }
      setup.withdrawUnreached(
        made.map(({ revision }) => revision),
        context
      );
      made.forEach(({ whole }) => this.files.put(whole, context.steadyMs));
      context.betweenEvents?.();
    }
  }

  /** Until `resume`, changes are only filed, so that a result which changes in several steps gets one revision. */
  hold(): void {
    this.held = new Map();
  }

  /** Each step hands on a batch. */
  *resume(context: StreamContext): Generator<void> {
    const drafts = [...(this.held?.values() ?? [])];
    this.held = undefined;
    for (let from = 0; from < drafts.length; from += BATCH_ROWS) {
      yield this.handOn(drafts.slice(from, from + BATCH_ROWS), context);
    }
  }

  /** Lets a revision that was rejected on its way go on. The caller files the whole that this returns. */
  reopen(earlier: Whole, isAfresh: boolean): { whole: Whole; revision: Revision } {
    const notes = this.notesOf(earlier, () => fieldsOf(earlier.group, earlier), isAfresh);
    const whole = { ...earlier, notes: notes.entries };
    const meta = { key: whole.key };
    const { groupBy } = earlier.recipe;
    const revising = {
      meta,
      groupBy,
      emptyPart: () => undefined,
      isSame: false,
      isResent: true,
      reached: new Set<never>(),
    };
    return { whole, revision: this.revisionOf(whole, notes, revising) };
  }

  /** Files a draft as no new revision, and adds it to those in `held`. */
  holdBack(held: Map<number, Draft>, draft: Draft, context: StreamContext): Whole {
    const whole = this.wholeOf(draft, draft.earlier?.revision ?? 0, draft.earlier?.notes ?? []);
    const first = held.get(whole.session) ?? draft;
    const { earlier } = first;
    const { totals, isPartial } = draft;
    const isAfresh = first.isAfresh || (draft.isAfresh ?? context.isAfresh ?? false);
    held.set(whole.session, {
      ...first,
      earlier: earlier && { ...earlier, span: whole.span },
      totals,
      isPartial,
      isAfresh,
    });
    this.files.put(whole, context.steadyMs);
    return whole;
  }

  private wholeOf(draft: Draft, revision: number, notes: Whole['notes']): Whole {
    const { earlier, group, period, isPartial } = draft;
    const { count, first, last, recipe, states, isFilled } = draft.totals;
    const placed = { period, first, last };
    return {
      group,
      period,
      count,
      first,
      last,
      recipe,
      states,
      isFilled,
      session: earlier?.session ?? draft.session,
      key: earlier?.key ?? draft.id + keyEndOf(nanosToMs(boundsOf(placed).start)),
      revision,
      isPartial,
      takesLateEvents: earlier?.takesLateEvents ?? this.host.takesLateEvents,
      notes,
      span: unionOf([spanCovering(placed), ...(earlier ? [earlier.span] : [])]),
    };
  }

  private make(
    draft: Draft,
    context: StreamContext
  ): { whole: Whole; revision: Revision; item?: TimedItem } | undefined {
    const { earlier, totals, group, isPartial } = draft;
    const isAfresh = context.isAfresh ?? false;
    const isSame = earlier !== undefined && earlier.isPartial === isPartial && areEquivalent(earlier, totals);
    // Afresh, even a result that stays withdrawn must lose its pins.
    if (
      earlier ? isSame && !isAfresh && Buffer.compare(pack(earlier.states), pack(totals.states)) === 0 : !stands(totals)
    ) {
      return undefined;
    }
    const before = earlier && fieldsOf(group, earlier);
    const notes = this.notesOf(earlier, () => before as Fields, isAfresh);
    settleWaiting(notes, this.host.setup.host, context);
    const { count } = totals;
    const whole = this.wholeOf(draft, (earlier?.revision ?? 0) + 1, notes.entries);
    const bounds = boundsOf(whole);
    const data = fieldsOf(group, totals);
    const meta = describeResult(this.host.source, {
      key: whole.key,
      revision: whole.revision,
      count,
      first: whole.first,
      last: whole.last,
      id: draft.id + (draft.idEnd?.({ ...data, meta: [whole.revision, count] }) ?? ''),
      reason: draft.reason,
      bounds,
      late: draft.isLate ?? false,
      isWithdrawn: !stands(totals),
    });
    Object.assign(meta, isPartial && { partial: true }, before && { previous: before });
    const emptyPart = (): Part | undefined => this.partOf(group, emptied(totals));
    const { groupBy } = totals.recipe;
    const revising = { meta, groupBy, emptyPart, isSame, isResent: false, reached: new Set<never>() };
    const revision = this.revisionOf(whole, notes, revising);
    if (!stands(totals)) {
      return { whole, revision };
    }
    const item = timedItem(Object.assign(data, { meta }), bounds.start, bounds.end, this.partOf(group, totals));
    return { whole, revision, item: Object.assign(item, { revision }) };
  }

  private notesOf(earlier: Whole | undefined, own: () => Fields, isAfresh: boolean): Notes {
    const notes = new Notes(this.files.archive.dictionary, [...(earlier?.notes ?? [])]);
    if (earlier) {
      notes.keepOwn(own, boundsOf(earlier).start, earlier.count);
    }
    if (isAfresh) {
      notes.unpin();
    }
    return notes;
  }

  private revisionOf(whole: Whole, notes: Notes, revising: Revising): Revision {
    const startMs = nanosToMs(boundsOf(whole).start);
    return { id: [this.host.source.stateId, whole.group, startMs, whole.session, whole.revision], notes, revising };
  }

  private partOf(key: string, totals: Totals): Part | undefined {
    const recipe = this.host.partRecipeOf(totals.recipe);
    return recipe && { key, states: summaryOf(totals), recipe, lookedUp: [] };
  }
}
