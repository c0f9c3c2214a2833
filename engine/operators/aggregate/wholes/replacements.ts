import { type TimedBatch, batchesOf } from '../../../batch/batch';
import type { Replaced, TimedItem } from '../../../batch/item';
import type { StreamContext } from '../../../exchange/context';
import { Maker } from '../../../results/maker';
import type { Recipe } from '../../../results/result';
import type { Span } from '../../../state/archive';
import type { Loading } from '../../../state/loading';
import { unlessRejected } from '../../../values/unless-rejected';
import type { Fields } from '../../../values/value';

import { type Holder, type SessionHost, holdersOf, isReleased } from './holders';
import { type Held, type Member, type Members, isHeld, spanAt } from './members';
import type { Draft, Publisher } from './publisher';
import { Rebuilding, rebuilt } from './rebuilding';
import type { Recipes } from './recipes';
import { type Exchange, type Input, exchanged } from './totals';
import { type Totals, unionOf } from './whole';
import type { WholeFiles } from './whole-files';

/** A revision that has come to an aggregate which has had the one before. */
export interface Replacement {
  item: TimedItem & { replaces: Replaced };
  context: StreamContext;
  /** Takes it as a new input. */
  add(batch: TimedBatch): void;
}

/** A deleted session that has been brought back. */
export interface Returned {
  id: number;
  span: Span;
  context: StreamContext;
}

interface Found {
  replacement: Replacement;
  before: Member & Input;
  /** Undefined if the session has been deleted. */
  holder: Holder | undefined;
}

export interface Workshop {
  host: SessionHost;
  files: WholeFiles;
  members: Members;
  recipes: Recipes;
  publisher: Publisher;
}

function metaOf({ item }: Replacement): Fields {
  return item.data.meta as Fields;
}

/** Puts revisions in the place of the inputs that they replace, wherever those are held. */
export class Replacements {
  constructor(private readonly parts: Workshop) {}

  /** They share a context, and no two have one key. */
  *apply(replacements: readonly Replacement[], context: StreamContext): Loading {
    const { host, members } = this.parts;
    const { tally } = host.setup;
    const exchanges = new Map<Holder, Exchange[]>();
    const placed = new Set<Replacement>();
    for (const { replacement, before, holder } of yield* this.find(replacements)) {
      const { item } = replacement;
      const stays = holder !== undefined && !item.replaces.isWithdrawn && this.mayStay(item, before, holder, context);
      const after = stays ? { data: members.dataOf(item.data), time: item.time } : undefined;
      const span = unionOf([before.span, spanAt(after?.time ?? before.time)]);
      const revision = metaOf(replacement).revision as number;
      const { key, time } = before;
      const held = holder?.session ?? before.holder;
      members.put(
        { key, revision, holder: held, time: after?.time ?? time, data: after?.data, span },
        context.steadyMs
      );
      if (holder) {
        const ofHolder = exchanges.get(holder) ?? [];
        exchanges.set(holder, ofHolder);
        ofHolder.push({ before, after });
        tally.replaced += 1;
        tally.released -= isReleased(holder) && !stays ? 1 : 0;
      }
      if (stays) {
        placed.add(replacement);
      }
    }
    yield* this.revise(exchanges, context);
    this.addAsNew(replacements.filter((each) => !placed.has(each) && !each.item.replaces.isWithdrawn));
  }

  /** Works out again the sessions that have been brought back, since inputs may have left them meanwhile. */
  *refresh(returned: readonly Returned[], context: StreamContext): Loading {
    const { host, files, members } = this.parts;
    const ids = returned.map(({ id }) => id);
    const found = yield* holdersOf(host, files, ids, unionOf(returned.map(({ span }) => span)));
    const holders = [...new Set(found.values())];
    const held = yield* members.heldBy(holders);
    const next = new Map<Holder, Totals>();
    for (const holder of holders) {
      const { inputs, departures } = held.get(holder.session) as Held;
      const gone = holder.count - inputs.length;
      if (gone > 0 && gone <= departures) {
        host.setup.tally.replaced += gone;
        host.setup.tally.released -= isReleased(holder) ? gone : 0;
        next.set(holder, rebuilt(holder.recipe, holder, inputs, true));
      }
    }
    this.put(next, context);
  }

  private *find(replacements: readonly Replacement[]): Loading<Found[]> {
    const { host, files, members } = this.parts;
    const earlier = yield* members.findBefore(
      replacements.map((each) => {
        const { key, time } = each.item.replaces;
        return { key, time, revision: metaOf(each).revision as number };
      })
    );
    const held = [...earlier.values()].filter(isHeld);
    const span = unionOf(held.map(({ time }) => spanAt(time)));
    const holders = yield* holdersOf(
      host,
      files,
      held.map(({ holder }) => holder),
      span
    );
    const found = replacements.flatMap((replacement): Found[] => {
      const before = earlier.get(replacement.item.replaces.key);
      return isHeld(before) ? [{ replacement, before, holder: holders.get(before.holder) }] : [];
    });
    const unknown = replacements.filter(({ item }) => !earlier.has(item.replaces.key));
    const known = new Map(Array.from(holders.values(), (holder) => [holder.session, holder]));
    return unknown.length === 0 ? found : [...found, ...(yield* this.findUnfiled(unknown, known))];
  }

  /**
   * For inputs that format 1 took, or whose members have expired. Each is taken to be in a holder of its group and time
   * that has more inputs than members, with the values that its revision says it had.
   */
  private *findUnfiled(replacements: readonly Replacement[], known: Map<number, Holder>): Loading<Found[]> {
    const { host, files, members } = this.parts;
    const inputs = replacements.map((replacement) => {
      const { data, replaces } = replacement.item;
      const { previous, previousCount = null, ...meta } = metaOf(replacement);
      const before = { ...data, ...(previous as Fields), meta: { ...meta, count: previousCount } };
      return { replacement, data: members.dataOf(before), time: replaces.time };
    });
    const places = inputs.flatMap(({ data, time }, at) => {
      const [group, period] = [unlessRejected(() => host.keyOf(data)), unlessRejected(() => host.periodOf(data, time))];
      return group !== undefined && period ? { group, period, at } : [];
    });
    const released = new Map((yield* files.find(places)).map((wholes, index) => [places[index]?.at, wholes]));
    const candidates = inputs.map(({ data, time }, at) =>
      [...(released.get(at) ?? []), unlessRejected(() => host.openSessionFor(data, time))].flatMap((holder) =>
        holder ? (known.get(holder.session) ?? (known.set(holder.session, holder) && holder)) : []
      )
    );
    const all = [...new Set(candidates.flat())];
    const held = yield* members.heldBy(all);
    const unfiled = new Map(
      all.map((holder) => [holder, holder.count - (held.get(holder.session) as Held).inputs.length])
    );
    return inputs.flatMap(({ replacement, data, time }, at): Found[] => {
      const holder = candidates[at]?.find((each) => (unfiled.get(each) as number) > 0);
      if (!holder) {
        return [];
      }
      unfiled.set(holder, (unfiled.get(holder) as number) - 1);
      const { key } = replacement.item.replaces;
      return [
        { replacement, holder, before: { key, revision: 0, holder: holder.session, time, data, span: spanAt(time) } },
      ];
    });
  }

  /** Whether a revision belongs where the one before it is. */
  private mayStay({ data, time }: TimedItem, before: Input, holder: Holder, { isAfresh }: StreamContext): boolean {
    const { host, recipes } = this.parts;
    const { group, period } = holder;
    const { grouping, measures } = Maker.of(isAfresh ? recipes.today : recipes.after(holder.recipe).recipe);
    const isInPeriod = period ? period.start <= time && time < period.end : time === before.time;
    if (!isInPeriod || unlessRejected(() => measures.readEvent(data) && grouping.keyOf(data)) !== group) {
      return false;
    }
    const today = unlessRejected(() => host.periodOf(data, time));
    const former = unlessRejected(() => host.periodOf(before.data, before.time));
    const hasTodaysPeriod = today?.start === period?.start && today?.end === period?.end;
    // A revision that brings another anchor, or none, does not belong to the period of the former one.
    if (!hasTodaysPeriod && former && (!today || today.anchor !== former.anchor)) {
      return false;
    }
    const hasTodaysShape = hasTodaysPeriod && String(holder.recipe.groupBy) === String(recipes.today.groupBy);
    return !isAfresh || (hasTodaysShape && !(isReleased(holder) && holder.isPartial));
  }

  private *revise(exchanges: ReadonlyMap<Holder, readonly Exchange[]>, context: StreamContext): Loading {
    const { members, recipes } = this.parts;
    const { isAfresh = false } = context;
    const next = new Map<Holder, Totals>();
    const doubtful: Holder[] = [];
    exchanges.forEach((all, holder) => {
      const totals = exchanged(recipes.after(holder.recipe).recipe, holder, all);
      next.set(holder, totals);
      if (!totals.isExact || isAfresh) {
        doubtful.push(holder);
      }
    });
    const byRecipe = new Map<Recipe, Rebuilding>();
    const places = new Map(
      doubtful.map((holder) => {
        const own = (next.get(holder) as Totals).recipe;
        const isRedefined = isAfresh && String(own.groupBy) === String(recipes.today.groupBy);
        const recipe = isRedefined ? recipes.today : own;
        const rebuilding = byRecipe.get(recipe) ?? new Rebuilding(recipe);
        byRecipe.set(recipe, rebuilding);
        return [holder.session, { holder, rebuilding, slot: rebuilding.begin(holder, !isRedefined) }];
      })
    );
    yield* members.eachHeldBy(doubtful, (session, input) => {
      const place = places.get(session);
      place?.rebuilding.add(place.slot, input);
    });
    for (const { holder, rebuilding, slot } of places.values()) {
      const totals = rebuilding.totalsOf(slot);
      // Otherwise some of its inputs were never filed.
      if (totals.count === next.get(holder)?.count) {
        next.set(holder, totals);
      }
    }
    this.put(next, context);
  }

  private put(next: ReadonlyMap<Holder, Totals>, context: StreamContext): void {
    const { host, publisher } = this.parts;
    const drafts: Draft[] = [];
    next.forEach((totals, holder) => {
      if (isReleased(holder)) {
        const { group, period, isPartial } = holder;
        drafts.push({ earlier: holder, totals, group, period, isPartial, reason: 'revision', ...host.newId() });
      } else {
        host.rewrite(holder.session, totals, context);
      }
    });
    publisher.publish(drafts, context);
  }

  private addAsNew(replacements: readonly Replacement[]): void {
    for (let from = 0, to = 1; from < replacements.length; from = to++) {
      const { add } = replacements[from] as Replacement;
      while (replacements[to]?.add === add) {
        to++;
      }
      for (const batch of batchesOf(
        replacements.slice(from, to).map(({ item }) => ({ ...item, replaces: undefined }))
      )) {
        add(batch as TimedBatch);
      }
    }
  }
}
