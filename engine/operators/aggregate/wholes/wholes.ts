import { nanosPastMs } from '../../../batch/times';
import type { StreamContext } from '../../../exchange/context';
import type { ReleaseReason } from '../../../model/api/results';
import type { Interval } from '../../../periods/periods';
import { Maker } from '../../../results/maker';
import type { Archive, Span } from '../../../state/archive';
import type { Loading } from '../../../state/loading';
import { nanosToMs } from '../../../time/instant';
import type { Recall } from '../../operator';

import type { Corrector } from './corrector';
import type { SessionHost } from './holders';
import { Members } from './members';
import { type Draft, Publisher } from './publisher';
import { Recipes } from './recipes';
import { ReleaseMarks } from './release-marks';
import { type Replacement, Replacements, type Returned } from './replacements';
import { emptied, merged } from './totals';
import { type Placed, type Totals, type Whole, spanOf, stands } from './whole';
import { WholeFiles } from './whole-files';

/** As many as one search is made for. */
const AT_ONCE = 16_384;

/** Sixteen values of a set weigh about this much in the archive, and cost as much as one release. */
const WEIGHT_PER_COST = 8;

/** A session that has closed, and may follow an earlier one of its group and period. */
export interface LateSession extends Pick<
  Draft,
  'group' | 'totals' | 'reason' | 'session' | 'id' | 'idEnd' | 'isLate'
> {
  period: Interval;
  context: StreamContext;
}

/** What a result is to be from now on. Without `earlier` it is new, and without `totals` it is withdrawn. */
export interface Restatement extends Placed, Partial<Pick<Draft, 'reason' | 'isLate'>> {
  earlier: Whole | undefined;
  totals: Totals | undefined;
}

/** The first few of a queue that can be dealt with together. */
function takeRun<Entry extends { context: StreamContext }>(queue: Entry[], keyOf?: (entry: Entry) => string): Entry[] {
  const { backfill, isAfresh } = (queue[0] as Entry).context;
  const keys = new Set<string | number>();
  const length = queue.findIndex(
    (entry, at) =>
      at >= AT_ONCE ||
      entry.context.backfill !== backfill ||
      entry.context.isAfresh !== isAfresh ||
      keys.add(keyOf?.(entry) ?? at).size <= at
  );
  return queue.splice(0, length < 0 ? queue.length : length);
}

/**
 * What an aggregate has released and may have to revise. Whatever needs its archive waits here until `settle`, which
 * must follow in the same commit.
 */
export class Wholes {
  readonly files: WholeFiles;
  readonly recipes: Recipes;
  /** Set if its inputs may be revised. */
  readonly members: Members | undefined;
  /** Set if its periods depend on those before them. */
  corrector: Corrector | undefined;
  private readonly marks: ReleaseMarks;
  readonly publisher: Publisher;
  private readonly replacements: Replacements | undefined;
  private readonly late: LateSession[] = [];
  private readonly replacing: Replacement[] = [];
  private readonly recalls: Recall[] = [];
  private readonly returned: Returned[] = [];

  constructor(
    readonly host: SessionHost,
    readonly archive: Archive
  ) {
    const { upstream } = host.setup;
    const files = (this.files = new WholeFiles(archive, upstream.revisable !== undefined));
    const recipes = (this.recipes = new Recipes(host.recipe, upstream));
    const publisher = (this.publisher = new Publisher(host, files));
    const members = (this.members = upstream.revisable && new Members(files, upstream, host.reads));
    this.marks = new ReleaseMarks(archive);
    this.replacements = members && new Replacements({ host, files, members, recipes, publisher });
  }

  /** Whether a group and period has one result, and not one for each session. */
  get takesLateEvents(): boolean {
    return this.host.takesLateEvents;
  }

  get isSettled(): boolean {
    const waiting = this.late.length + this.replacing.length + this.recalls.length + this.returned.length;
    return waiting === 0 && this.publisher.relay?.isSettled !== false;
  }

  /** Notes that a session is being released. Returns whether it is sure to be the first of its group and period. */
  releases(id: number, startMs: number, lastId: number): boolean {
    const isFirst = this.isFirst(id, startMs);
    this.marks.noteRelease(startMs, lastId);
    return isFirst;
  }

  /** What it adds to a slice's work, and to its memory, that the session may have a whole to be merged into. */
  costOf(id: number, startMs: number): number {
    return this.takesLateEvents && !this.isFirst(id, startMs) ? 2 + this.archive.meanWeight / WEIGHT_PER_COST : 0;
  }

  /** The start of the newest period that any group has had released. */
  get newestMs(): number {
    return this.marks.newestMs;
  }

  /** Sessions of periods up to this may follow others, whenever they opened. */
  doubtUpTo(startMs: number): void {
    this.marks.doubtUpTo(startMs);
  }

  addLate(session: LateSession): void {
    this.late.push(session);
  }

  addReplacement(replacement: Replacement): void {
    this.replacing.push(replacement);
  }

  addRecall(recall: Recall): void {
    this.recalls.push(recall);
  }

  /** A deleted session has been brought back, perhaps after another has been released in its place. */
  addReturned(session: Returned, startMs: number): void {
    if (!this.marks.isFirst(Infinity, startMs)) {
      this.doubtUpTo(startMs);
    }
    if (this.replacements) {
      this.returned.push(session);
    }
  }

  /** Late sessions go first, since a replacement must find them in their wholes. */
  *settle(): Loading {
    const { late, replacing, recalls, returned, replacements, host } = this;
    const { relay } = this.publisher;
    while (!this.isSettled) {
      if (late.length > 0) {
        const run = takeRun(late);
        yield* this.mergeLate(run);
        host.setup.endBatch((run[0] as LateSession).context);
      } else if (relay?.isSettled === false) {
        yield* relay.settle();
      } else if (replacements && returned.length > 0) {
        const run = takeRun(returned);
        yield* replacements.refresh(run, (run[0] as Returned).context);
      } else if (replacements && replacing.length > 0) {
        const run = takeRun(replacing, ({ item }) => item.replaces.key);
        const { context } = run[0] as Replacement;
        yield* replacements.apply(run, context);
        host.endBatch(context);
      } else {
        const run = takeRun(recalls);
        yield* this.resumeRecalled(run);
        host.setup.endBatch((run[0] as Recall).context);
      }
    }
  }

  /** Hands on the next revision of each, where anything changes. The caller sees to the tally, and ends the batch. */
  restate(restatements: readonly Restatement[], reason: ReleaseReason, context: StreamContext): void {
    const drafts = restatements.flatMap(
      ({ earlier, totals = earlier && this.emptiedIn(context, earlier), group, period, ...own }) => {
        if (!totals) {
          return [];
        }
        if (period && !earlier) {
          this.doubtUpTo(nanosToMs(period.start));
        }
        const recipe =
          earlier && !context.isAfresh ? this.recipes.forRevision(earlier.recipe, totals.recipe) : totals.recipe;
        const next = stands(totals) && recipe !== totals.recipe ? merged(recipe, [totals]) : totals;
        const isPartial = !stands(totals) && (earlier?.isPartial ?? false);
        const { session, id } = this.host.newId();
        return {
          earlier,
          totals: next,
          group,
          period,
          isPartial,
          reason: own.reason ?? reason,
          isLate: own.isLate ?? false,
          session,
          id,
        };
      }
    );
    this.publisher.publish(drafts, context);
  }

  /** Files a whole as it is, in the place of any that its session has begun, and hands nothing on. */
  seed(whole: Whole, atMs: number): void {
    this.doubtUpTo(whole.span.fromMs);
    this.files.put(whole, atMs);
  }

  /** A result of a period that starts in this span is `partial`, unless the archive has an earlier revision of it. */
  forget(span: Span): void {
    this.archive.forget(span);
  }

  /** The whole that a late session of this group and period would be merged into, among those that `files` has found. */
  wholeAmong(found: readonly Whole[]): Whole | undefined {
    const alike = this.ofTodaysGrouping(found).filter(({ recipe }) => this.recipes.after(recipe).isAlike);
    const live = alike.filter(stands);
    return (
      live.find(({ isPartial }) => !isPartial) ??
      live[0] ??
      alike[0] ??
      this.ofTodaysGrouping(found).find(({ count }) => count === 0)
    );
  }

  ofTodaysGrouping(wholes: readonly Whole[]): Whole[] {
    const { today } = this.recipes;
    const { groupingText } = Maker.of(today);
    return wholes.filter(
      ({ takesLateEvents, recipe }) =>
        takesLateEvents && recipe.everyMs === today.everyMs && Maker.of(recipe).groupingText === groupingText
    );
  }

  private isFirst(id: number, startMs: number): boolean {
    return this.marks.isFirst(id, startMs) && !this.mayHaveLost(startMs);
  }

  /** Afresh, a result that comes back is to have today's formulas. */
  private emptiedIn({ isAfresh }: StreamContext, earlier: Whole): Totals {
    const recipe = isAfresh && this.ofTodaysGrouping([earlier]).length > 0 ? this.recipes.today : earlier.recipe;
    return emptied({ ...earlier, recipe });
  }

  mayHaveLost(startMs: number): boolean {
    const { fromMs, toMs } = this.archive.forgotten;
    return fromMs <= startMs && startMs <= toMs;
  }

  private *mergeLate(sessions: readonly LateSession[]): Loading {
    const { files, recipes } = this;
    const { context } = sessions[0] as LateSession;
    const found = yield* files.find(sessions);
    const drafts = new Map<string, Draft>();
    sessions.forEach((session, at) => {
      const { group, period, reason, id, idEnd, isLate = false } = session;
      const name = `${nanosToMs(period.start)} ${nanosPastMs(period.start)} ${group}`;
      const before = drafts.get(name);
      const others = this.ofTodaysGrouping(found[at] as Whole[]);
      const earlier = this.wholeAmong(others);
      const succession = earlier && recipes.after(earlier.recipe);
      const recipe = succession?.isAlike && !context.isAfresh ? succession.recipe : recipes.today;
      const soFar = before?.totals ?? (earlier?.count ? earlier : undefined);
      const hasRival = others.some((other) => other !== earlier && other.count > 0);
      const isPartial = earlier?.count
        ? earlier.isPartial
        : hasRival || (!context.isAfresh && (earlier?.isPartial ?? this.mayHaveLost(nanosToMs(period.start))));
      const totals = merged(recipe, soFar ? [soFar, session.totals] : [session.totals]);
      // Sessions that leave together are one revision, under the id of the first.
      const draft = before
        ? { ...before, totals }
        : { group, period, earlier, totals, isPartial, reason, session: session.session, id, idEnd, isLate };
      drafts.set(name, draft);
      const root = earlier?.session ?? draft.session;
      if (root !== session.session) {
        files.absorb(session.session, root, spanOf(period), context.steadyMs);
      }
    });
    this.publisher.publish([...drafts.values()], context);
  }

  private *resumeRecalled(recalls: readonly Recall[]): Loading {
    const wanted = recalls.map(({ id: [, group, startMs, session] }) => ({ group, startMs, session }));
    const wholes = new Map((yield* this.files.findRevised(wanted)).map((whole) => [whole.session, whole]));
    for (const { id, isAfresh, sites, context, resume, drop } of recalls) {
      const [, , , session, number] = id;
      const earlier = wholes.get(session);
      if (!earlier) {
        resume(undefined);
      } else if (earlier.revision > number) {
        drop();
      } else {
        const { whole, revision } = this.publisher.reopen(earlier, isAfresh);
        resume(revision);
        revision.notes?.repin(earlier.notes, sites);
        wholes.set(session, whole);
        this.files.put(whole, context.steadyMs);
      }
    }
  }
}
