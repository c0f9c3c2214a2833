import { z } from 'zod';

import type { NodePage, ParsedNodeQuery, TopologyNode } from '../../model/api/topologies';
import { didYouMean } from '../../model/suggest';
import { RequestFault } from '../../values/errors';
import { parseJson, stringifyJson } from '../../values/json';
import { asNumeric, compareTexts, compareValues } from '../../values/numbers';
import { Top } from '../../values/top';
import type { Value } from '../../values/value';
import type { Level } from '../plan/level';
import type { TopologyPlan } from '../plan/plan';
import type { Allowance, Sliced } from '../sliced';

import type { Member, Reference, Views } from './views';

const VIEW_COST = 20;

const underSchema = z.record(z.string(), z.array(z.union([z.string(), z.number()]).transform(String)));
const viaSchema = z.array(z.tuple([z.string(), z.string()]));
const sortKeySchema = z.tuple([z.custom<Value>(), z.int(), z.string()]);

/** Where a node comes in a list, and so where the next page starts. */
type SortKey = z.output<typeof sortKeySchema>;

export function levelNamed({ levels }: TopologyPlan, name: string): Level {
  const level = levels.find((candidate) => candidate.name === name);
  if (!level) {
    const names = levels.map((candidate) => candidate.name);
    throw new RequestFault(
      'notFound',
      `There is no level "${name}"${didYouMean(name, names) || `; there are ${names.join(', ')}`}`
    );
  }
  return level;
}

export function memberNamed(views: Views, level: Level, id: string): Member {
  const member = views.find(level, id);
  if (!member) {
    throw new RequestFault('notFound', `There is no ${level.name} with the id "${id}"`);
  }
  return member;
}

/** Reads the `under` of a query: for each level, the keys of which one must lie at or above a node. */
export function parseUnder(plan: TopologyPlan, under: string | undefined): Array<[Level, Set<string>]> {
  const levels = parseOrRefuse(underSchema, under ?? '{}', '"under" is a JSON object such as {"region":["1","2"]}');
  return Object.entries(levels).map(([name, keys]) => [levelNamed(plan, name), new Set(keys)]);
}

/** Nodes that have gone since are left out, so that an old link still opens. */
function parseVia(views: Views, via = '[]'): Member[] {
  const steps = parseOrRefuse(viaSchema, via, '"via" is a JSON list such as [["region","north"]]');
  return steps.flatMap(([name, id]) => {
    const level = views.rollup.plan.levels.find((candidate) => candidate.name === name);
    return (level && views.find(level, id)) ?? [];
  });
}

/** Keeps only the best page so far, so a million leaves are scanned and never sorted. */
export function* listNodes(views: Views, query: ParsedNodeQuery, memory: Allowance): Sliced<NodePage> {
  const { sort, limit, cursor } = query;
  const { names } = views.rollup.plan.kpis;
  if (sort !== undefined && !names.includes(sort)) {
    throw new RequestFault('invalid', `There is no KPI "${sort}" to sort by${didYouMean(sort, names)}`);
  }
  const compare = comparison(query);
  const after =
    cursor &&
    parseOrRefuse(sortKeySchema, Buffer.from(cursor, 'base64url').toString(), 'The cursor is not one of this list');
  const matches = filterOf(views, query);
  const via = parseVia(views, query.via);

  const best = new Top<{ reference: Reference; sortKey: SortKey }>(limit + 1, (one, other) =>
    compare(one.sortKey, other.sortKey)
  );
  let total = 0;
  for (const member of candidatesOf(views, query)) {
    if (matches(member)) {
      total += 1;
      const level = views.levelOf(member);
      const value = sort === undefined ? level.key.show(member.key) : views.resultOf(member, sort);
      const sortKey: SortKey = [asNumeric(value) ?? value, level.index, views.idOf(member)];
      if (!after || compare(sortKey, after) > 0) {
        best.offer({ reference: views.referenceTo(member), sortKey });
      }
    }
    yield 3;
  }

  const page = best.items().slice(0, limit);
  const items: NodePage['items'] = [];
  for (const member of views.membersAt(page.map(({ reference }) => reference))) {
    const view = views.viewOf(member, via);
    memory.grow(bytesOfView(view));
    items.push(view);
    yield VIEW_COST + view.children / 10;
  }
  const next = best.total > limit ? Buffer.from(stringifyJson(page.at(-1)?.sortKey)).toString('base64url') : null;
  return { items, next, total };
}

/** As objects, as JSON, and as the bytes that are sent. */
function bytesOfView(view: TopologyNode): number {
  return 5 * stringifyJson(view).length;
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
      throw new RequestFault('invalid', '"parent" needs "parentLevel", or a "level" that has one above it');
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
    // A simple key is the id, unless back ends keep their own nodes.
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

function comparison({ order, sort }: ParsedNodeQuery): (one: SortKey, other: SortKey) => number {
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
    throw new RequestFault('invalid', refusal);
  }
}
