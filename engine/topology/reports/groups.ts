import { combineResults } from '../../results/combine';
import { Maker } from '../../results/maker';
import { unlikeValues } from '../../results/meaning';
import type { Part, Recipe } from '../../results/result';
import { fieldReader, setField } from '../../values/fields';
import { canonicalJson, Grouping } from '../../values/grouping';
import type { Fields } from '../../values/value';
import type { Feed } from '../plan/feed';

import { byGroup, metaOf, metaTime } from './report';

export interface GroupResult {
  data: Fields;
  time: bigint;
  part: Part;
}

/** The results of several groups that share a leaf or node. The one with the newest event is first. */
export class Groups {
  /** One for each group. */
  readonly results: readonly GroupResult[];
  /** False if a group may lack events, or if values do not mean the same. Then they have no values. */
  private readonly isWhole: boolean;
  private readonly groups: readonly Fields[];
  private readonly differences = new Map<string, boolean>();

  constructor(
    private readonly feed: Feed,
    private readonly given: readonly GroupResult[]
  ) {
    const recipes = [...new Set(given.map(({ part }) => part.recipe))];
    const lists = [...byGroup(given, ({ part }) => part).values()];
    // A partial result has just the events that the earlier one lacks, so the two are the whole.
    this.isWhole =
      lists.every((list) => !list.every(isPartial)) &&
      !recipes.some((recipe, at) => recipes.slice(0, at).some((other) => areUnlike(recipe, other)));
    this.results = lists.map((list) => {
      const first = list[0] as GroupResult;
      return list.length === 1 && this.isWhole ? first : { ...first, data: this.merged(list) };
    });
    this.groups = this.results.map(({ part }) => groupOf(part));
  }

  /** Whether each group works the field out for itself, as with a price that is looked up by port. */
  isPerGroup(field: string): boolean {
    return !this.feed.placingFields.includes(field) && this.causesOf(field).length > 0;
  }

  /** The fields in which the groups differ, among those that this field is worked out from. */
  causesOf(field: string): string[] {
    return this.feed.derivationOf(field).groupFields.filter((name) => this.differIn(name));
  }

  /** Whether the groups together have no one value of the field. */
  isAmbiguous(field: string): boolean {
    return (
      this.isPerGroup(field) &&
      (this.feed.derivationOf(field).readsValues ||
        differ(
          this.results.map(({ data }) => data),
          field
        ))
    );
  }

  /** Whether adding up the groups' own values of the field is exact. */
  addsUp(field: string): boolean {
    return this.feed.derivationOf(field).isAdditive === true || this.isPerGroup(field);
  }

  /** What the aggregate would have given for one group. It follows the recipe of the result at `newestAt`. */
  combine(newestAt: number): Fields {
    const { feed, results, given } = this;
    const data = { ...this.merged([...given.toSpliced(newestAt, 1), given[newestAt] as GroupResult]) };
    const placing = feed.placingFields.filter((field) => !feed.derivationOf(field).readsValues);
    Object.keys(data).forEach((field) => this.isAmbiguous(field) && setField(data, field, null));
    for (const field of [...feed.keyFields, ...placing]) {
      setField(data, field, fieldReader(field)((results[0] as GroupResult).data) ?? null);
    }
    return data;
  }

  /** It follows the recipe of the last that is not partial. */
  private merged(results: readonly GroupResult[]): Fields {
    const { feed } = this;
    if (!this.isWhole) {
      const { data } = results.at(-1) as GroupResult;
      return { ...withoutValues(feed, data), meta: { ...(data.meta as Fields), count: null } };
    }
    const ordered = [...results.filter(isPartial), ...results.filter((each) => !isPartial(each))];
    return feed.renamedValues.apply(combineResults(ordered).data);
  }

  private differIn(groupField: string): boolean {
    const differs = this.differences.get(groupField) ?? differ(this.groups, groupField);
    this.differences.set(groupField, differs);
    return differs;
  }
}

function isPartial({ data }: GroupResult): boolean {
  return metaOf(data).partial === true;
}

export function areUnlike(one: Recipe, other: Recipe): boolean {
  return one !== other && unlikeValues(one, other).length > 0;
}

/** A result that is not the whole: it only says where its leaf lies. */
export function withoutValues(feed: Feed, data: Fields): Fields {
  const isValue = (field: string): boolean =>
    feed.derivationOf(field).readsValues && !feed.placingFields.includes(field);
  const fields = Object.entries(data).map(([field, value]) => [field, isValue(field) ? null : value]);
  return { ...Object.fromEntries(fields), meta: data.meta as Fields };
}

/**
 * A session stands for its group until the next one. A leaf that moves, or gets another label, changes its groups if
 * those fields are among theirs, so a session also gives way to a later one that differs in nothing else.
 */
export function withoutMoved<Result extends GroupResult>({ placingFields }: Feed, results: Result[]): Result[] {
  const { ofSessions, groupBy } = (results[0] as Result).part.recipe;
  if (!ofSessions || !groupBy.some((field) => placingFields.includes(field))) {
    return results;
  }
  const rest = new Grouping(groupBy.filter((field) => !placingFields.includes(field)));
  const keys = results.map(({ part }) => rest.keyOf(groupOf(part)));
  const starts = new Map<string | undefined, bigint>();
  results.forEach(({ data }, index) => {
    const start = metaTime(data, 'firstEventAt');
    const latest = starts.get(keys[index]) ?? start;
    starts.set(keys[index], start > latest ? start : latest);
  });
  return results.filter(({ data }, index) => metaTime(data, 'lastEventAt') >= (starts.get(keys[index]) as bigint));
}

function groupOf({ recipe, key }: Part): Fields {
  return Maker.of(recipe).grouping.groupOf(key);
}

function differ(all: readonly Fields[], field: string): boolean {
  const read = fieldReader(field);
  const first = canonicalJson(read(all[0] as Fields));
  return all.some((fields) => canonicalJson(read(fields)) !== first);
}
