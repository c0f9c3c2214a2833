import { add, multiply, subtract } from '../values/arithmetic';
import { DefinitionFault, Rejection } from '../values/errors';
import { quote } from '../values/expect';
import { compareNumbers } from '../values/numbers';
import type { Numeric, Value } from '../values/value';

import { asNumber, atDefinition, calculated, computed, literal, numberOf, type Term, withinRange } from './term';

const EXPECTED = 'a list of [from, price] pairs, such as [[0, 0.10], [1000, 0.05]]';

type Tier = readonly [from: Numeric, price: Numeric];

function isPair(item: Value): item is [Value, Value] {
  return Array.isArray(item) && item.length === 2;
}

/** Null if it, or any number in it, is missing. */
function tiersIn(list: Value, subject: string): Tier[] | null {
  if (list === null) {
    return null;
  }
  if (!Array.isArray(list) || list.length === 0 || !list.every(isPair)) {
    const hint = typeof list === 'string' && list.startsWith('[') ? '; read text with json(…)' : '';
    throw new Rejection(`${subject} is ${quote(list)}, which is not ${EXPECTED}${hint}`);
  }
  const pairs = list.map(([from, price]) => [asNumber(from, "a tier's start"), asNumber(price, "a tier's price")]);
  if (pairs.some((pair) => pair.includes(null))) {
    return null;
  }
  const tiers = pairs as unknown as Tier[];
  tiers.forEach(([from], at) => {
    const [before = from] = tiers[at - 1] ?? [];
    if (compareNumbers(from, before) < 0) {
      throw new Rejection(`tiers go from the lowest up, but the one from ${quote(from)} follows ${quote(before)}`);
    }
  });
  return tiers;
}

/** Each unit costs the price of the tier that it lies in. */
function priceOf(units: Numeric | null, tiers: readonly Tier[] | null): Numeric | null {
  if (units === null || tiers === null) {
    return null;
  }
  let total: Numeric = 0;
  let left = units;
  for (let at = tiers.length - 1; at >= 0; at--) {
    const [from, price] = tiers[at] as Tier;
    if (compareNumbers(left, from) > 0) {
      total = add(total, multiply(subtract(left, from), price));
      left = from;
    }
  }
  return withinRange(total);
}

export function tiered(units: Term, list: Term): Term {
  const { constant, items } = list;
  if (constant !== undefined) {
    const tiers = atDefinition(() => tiersIn(constant, 'the second argument'));
    return calculated(units, literal(0), (found) => priceOf(found, tiers));
  }
  if (items?.some((item) => item.items?.length !== 2)) {
    throw new DefinitionFault(`tiers are ${EXPECTED}`);
  }
  const number = numberOf(units);
  return computed((fields) => priceOf(number(fields), tiersIn(list.value(fields), list.subject)));
}
