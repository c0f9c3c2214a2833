import { z } from 'zod';

import { Problem } from '../../model/api/problem';
import type { NodePage, ParsedNodeQuery } from '../../model/api/topologies';
import { didYouMean } from '../../model/suggest';
import { parseJson, stringifyJson } from '../../values/json';
import { asNumeric, compareTexts, compareValues } from '../../values/numbers';
import type { Value } from '../../values/value';

import type { Level } from '../plan/level';
import type { Plan } from '../plan/plan';
import type { Member, Views } from './views';
import type { Work } from '../work';

const VIEW_COST = 20;

const underSchema = z.record(z.string(), z.array(z.union([z.string(), z.number()]).transform(String)));
const placeSchema = z.tuple([z.custom<Value>(), z.int(), z.string()]);

/** Where a node comes in a list, and so where the next page starts. */
type Place = z.output<typeof placeSchema>;

export function levelNamed({ levels }: Plan, name: string): Level {
  const level = levels.find((candidate) => candidate.name === name);
  if (!level) {
    const names = levels.map((candidate) => candidate.name);
    throw new Problem(
      404,
      `There is no level "${name}"${didYouMean(name, names) || `; there are ${names.join(', ')}`}`
    );
  }
  return level;
}

export function memberNamed(views: Views, level: Level, id: string): Member {
  const member = views.find(level, id);
  if (!member) {
    throw new Problem(404, `There is no ${level.name} with the id "${id}"`);
  }
  return member;
}

/** Reads the `under` of a query: for each level, the keys of which one must lie at or above a node. */
export function parseUnder(plan: Plan, under: string | undefined): Array<[Level, Set<string>]> {
  const levels = parseOrRefuse(underSchema, under ?? '{}', '"under" is a JSON object such as {"region":["1","2"]}');
  return Object.entries(levels).map(([name, keys]) => [levelNamed(plan, name), new Set(keys)]);
}

/** Keeps only the best page so far, so a million leaves are scanned and never sorted. */
export function* listNodes(views: Views, query: ParsedNodeQuery): Work<NodePage> {
  const { sort, limit, cursor } = query;
  const { names } = views.rollup.plan.kpis;
  if (sort !== undefined && !names.includes(sort)) {
    throw new Problem(400, `There is no KPI "${sort}" to sort by${didYouMean(sort, names)}`);
  }
  const compare = comparison(query);
  const after =
    cursor &&
    parseOrRefuse(placeSchema, Buffer.from(cursor, 'base64url').toString(), 'The cursor is not one of this list');
  const matches = filterOf(views, query);

  let best: Array<{ member: Member; place: Place }> = [];
  let worst: Place | undefined;
  let total = 0;
  const trim = (): void => {
    best = best.sort((one, other) => compare(one.place, other.place)).slice(0, limit + 1);
    worst = best[limit]?.place;
  };
  for (const member of candidatesOf(views, query)) {
    if (matches(member)) {
      total += 1;
      const level = views.levelOf(member);
      const value = sort === undefined ? level.key.show(member.key) : views.resultOf(member, sort);
      const place: Place = [asNumeric(value) ?? value, level.index, views.idOf(member)];
      if ((!after || compare(place, after) > 0) && (!worst || compare(place, worst) < 0)) {
        best.push({ member, place });
      }
      if (best.length > 2 * limit + 100) {
        trim();
      }
    }
    yield 3;
  }
  trim();

  const page = best.slice(0, limit);
  const items: NodePage['items'] = [];
  for (const { member } of page) {
    items.push(views.viewOf(member));
    yield VIEW_COST;
  }
  return { items, next: worst ? Buffer.from(stringifyJson(page.at(-1)?.place)).toString('base64url') : null, total };
}

function* candidatesOf(views: Views, query: ParsedNodeQuery): Generator<Member> {
  const { levels } = views.rollup.plan;
  const level = query.level === undefined ? undefined : levelNamed(views.rollup.plan, query.level);
  if (query.parent !== undefined) {
    const above =
      query.parentLevel === undefined
        ? level && levels[level.index + 1]
        : levelNamed(views.rollup.plan, query.parentLevel);
    if (!above) {
      throw new Problem(400, '"parent" needs "parentLevel", or a "level" that has one above it');
    }
    for (const child of views.childrenOf(memberNamed(views, above, query.parent))) {
      if (!level || views.levelOf(child) === level) {
        yield child;
      }
    }
    return;
  }
  const anyLevel = [query.search, query.under, query.id, query.key].some((filter) => filter !== undefined);
  for (const each of level ? [level] : anyLevel ? levels : levels.slice(-1)) {
    // A simple key is the id, unless back ends keep their own rows.
    const keysAreIds = each.key.fields.length === 1 && views.rollup.plan.definition.merge?.mergeResult !== false;
    const ids = query.id ?? (keysAreIds ? query.key : undefined);
    yield* ids ? [...new Set(ids)].flatMap((id) => views.find(each, id) ?? []) : views.membersOf(each);
  }
}

function filterOf(views: Views, { id, key, search, under }: ParsedNodeQuery): (member: Member) => boolean {
  const ids = id && new Set(id);
  const keys = key && new Set(key);
  const text = search?.toLowerCase();
  const wanted = parseUnder(views.rollup.plan, under);
  const keyOf = (member: Member): string => views.levelOf(member).key.show(member.key);

  const contains = (member: Member, part: string): boolean => {
    const name = views.nameOf(member);
    return name.key.toLowerCase().includes(part) || name.label.toLowerCase().includes(part);
  };
  const liesUnder = (member: Member): boolean => {
    const line = [member, ...views.ancestorsOf(member)];
    return wanted.every(([level, listed]) =>
      line.some(
        (above) => views.levelOf(above) === level && (listed.has(keyOf(above)) || listed.has(views.idOf(above)))
      )
    );
  };
  return (member) =>
    (!ids || ids.has(views.idOf(member))) &&
    (!keys || keys.has(keyOf(member))) &&
    (!text || contains(member, text)) &&
    (wanted.length === 0 || liesUnder(member));
}

function comparison({ order, sort }: ParsedNodeQuery): (one: Place, other: Place) => number {
  const direction = order === 'asc' ? 1 : -1;
  return ([value, level, id], [otherValue, otherLevel, otherId]) =>
    (sort === undefined ? otherLevel - level : 0) ||
    Number(value === null) - Number(otherValue === null) ||
    direction * compareValues(value, otherValue) ||
    otherLevel - level ||
    compareTexts(id, otherId);
}

function parseOrRefuse<Schema extends z.ZodType>(schema: Schema, json: string, refusal: string): z.output<Schema> {
  try {
    return schema.parse(parseJson(json));
  } catch {
    throw new Problem(400, refusal);
  }
}
