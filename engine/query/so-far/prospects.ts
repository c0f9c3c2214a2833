import type { ResultBlock } from '../../results/block/block';
import { Maker } from '../../results/maker';
import type { Recipe, StreamResult } from '../../results/result';
import type { Prospect } from '../../sessions/outlook';
import { formatInstant, nanosToMs } from '../../time/instant';
import { detach } from '../../values/grouping';
import type { Doubts } from '../doubts/doubts';
import { SharedGroups } from '../shared-groups';
import type { QueryContext } from '../view';

import { type SoFarSource, KEY_BYTES, addStored, textAt } from './so-far-source';

function nameOf(key: string, startMs: number, endMs: number): string {
  return `${startMs} ${endMs} ${key}`;
}

/**
 * For an aggregate whose periods depend on those before them. A session and a result do not add up there, so the
 * aggregate works out each group that it still follows, and stored results stand only for the others.
 */
export async function addProspects(gathering: SoFarSource, context: QueryContext): Promise<void> {
  const { solution, stream, range, sessions, reduction, ownValues } = gathering;
  const { pacer, memory } = context;
  const today = sessions.recipe as Recipe;
  const doubts = reduction.doubts as Doubts;

  /** Under this name a prospect would take the result's place. */
  const nameAt = (block: ResultBlock, row: number): string | undefined => {
    const [{ parts, times }, successor] = [block, ownValues.successorAt(block, row)];
    const isPartial = block.mayHavePartial && textAt(block, row, 'meta.partial') === 'true';
    // A sliding period is made from all its steps, whatever they meant.
    const isReplaced = successor && (today.everyMs !== undefined || (successor.isAlike && !isPartial));
    return isReplaced && parts
      ? nameOf(parts.key(row), times.ms[row] as number, Date.parse(parts.end(row)))
      : undefined;
  };

  const stored = await solution.results(stream);
  const shared = new SharedGroups(memory);
  const earlierRecipes = new Map<string, Recipe>();
  for await (const { block, rows } of stored.scan(range)) {
    doubts.glance({ block, rows });
    await pacer.each(rows, (row) => {
      const [name, successor] = [nameAt(block, row), ownValues.successorAt(block, row)];
      if (name === undefined) {
        void (successor && shared.add(block.parts?.key(row) as string));
      } else if (successor?.isAlike && successor.recipe !== today) {
        memory.take(KEY_BYTES + 2 * name.length);
        earlierRecipes.set(detach(name), successor.recipe);
      }
    });
  }
  await doubts.survey(stored);
  // A group whose anchor has changed may have two periods under way.
  if (doubts.hasSeveralCuts || sessions.aggregator.settings.rules.anchors) {
    shared.addAll();
  }

  const covered = new Set<string>();
  for await (const prospects of prospectsOf(gathering, context)) {
    await pacer.each(prospects, (prospect) => {
      const { key, period } = prospect;
      const [startMs, endMs] = [nanosToMs(period.start), nanosToMs(period.end)];
      const name = nameOf(key, startMs, endMs);
      memory.take(KEY_BYTES + 2 * name.length);
      covered.add(name);
      doubts.addSession({ key, firstMs: startMs, lastMs: endMs - 1 }, period);
      const result = resultOf(prospect, today, earlierRecipes.get(name) ?? today);
      if (shared.has(key)) {
        reduction.add(result);
      } else if (reduction.keepsGroupsApart) {
        reduction.addGroup(result);
      } else {
        reduction.addWhole(result);
      }
    });
  }

  // A group that was let go before its turn came has its result here.
  const later = await solution.results(stream);
  for await (const { block, rows } of later.scan(range)) {
    await pacer.each(rows, (row) => {
      if (!covered.has(nameAt(block, row) ?? '')) {
        void (block.first + row > stored.end && doubts.addStored(block, row));
        addStored(gathering, block, row);
      }
    });
  }
}

async function* prospectsOf(
  { solution, sessions, filters }: SoFarSource,
  { nowMs }: QueryContext
): AsyncGenerator<readonly Prospect[]> {
  const { aggregator } = sessions;
  if (solution.elsewhere) {
    return yield await solution.elsewhere.prospects(aggregator, filters, nowMs);
  }
  for (const slice of aggregator.outlook?.ofGroups?.((key) => sessions.takesGroup(key), nowMs) ?? []) {
    yield await solution.load(slice);
  }
}

/** A period that has a result keeps the formulas of its first revision. */
function resultOf(prospect: Prospect, today: Recipe, recipe: Recipe): StreamResult {
  const { key, period, count } = prospect;
  const maker = Maker.of(recipe);
  const { values, states } =
    recipe === today ? prospect : maker.merged([{ key, states: prospect.states, recipe: today, lookedUp: [] }]);
  const meta = { count, start: formatInstant(period.start), end: formatInstant(period.end) };
  return {
    data: { ...maker.grouping.groupOf(key), ...values, meta },
    time: period.start,
    part: { key, states, recipe, lookedUp: [] },
  };
}
