import { add, negate } from '../../values/arithmetic';
import { isFields } from '../../values/fields';
import { asShownNumber, isNumeric } from '../../values/numbers';
import type { Fields, Numeric, Value } from '../../values/value';

/** What a receiver that adds up holds of one result. */
export interface Total {
  /** Never the group's fields, so those are sent as they are. */
  values: Fields;
  /** Of `meta.count`. */
  count: number;
}

type Sign = (number: Numeric) => Numeric;

function memberOf(fields: Fields, name: string): Value | undefined {
  return Object.hasOwn(fields, name) ? fields[name] : undefined;
}

/** `shown` with each number of `otherShown` added in its place. Null and what is absent count as 0, and text stays. */
function combined(shown: Value | undefined, otherShown: Value | undefined, sign: Sign): Value | undefined {
  const [value, other] = [asShownNumber(shown, otherShown), asShownNumber(otherShown, shown)];
  const isEmpty = value === undefined || value === null;
  if (isNumeric(other)) {
    return isEmpty ? sign(other) : isNumeric(value) ? add(value, sign(other)) : value;
  }
  if (Array.isArray(other) && (isEmpty || Array.isArray(value))) {
    const own = value ?? [];
    const items = (own.length > other.length ? own : other).map((_, at) => combined(own[at], other[at], sign));
    const length = items.findLastIndex((item) => item !== undefined) + 1;
    return length > 0 ? items.slice(0, length).map((item) => item ?? null) : value;
  }
  if (isFields(other) && (isEmpty || isFields(value))) {
    const own = value ?? {};
    const members = [...new Set([...Object.keys(own), ...Object.keys(other)])]
      .map((name) => [name, combined(memberOf(own, name), memberOf(other, name), sign)] as const)
      .filter(([, member]) => member !== undefined);
    return members.length > 0 ? (Object.fromEntries(members) as Fields) : value;
  }
  return value;
}

/** What a receiver holds that has been sent both. */
export function sumOf(earlier: Fields, later: Fields): Fields {
  return combined(later, earlier, (number) => number) as Fields;
}

/** What its receiver holds from the revision before, if there is one. */
export function totalBefore({ meta }: Fields): Total | undefined {
  return isFields(meta) && isFields(meta.previous)
    ? { values: meta.previous, count: Number(meta.previousCount ?? 0) }
    : undefined;
}

/** What brings a receiver from `total` to this revision. */
export function differenceOf(result: Fields, total: Total): Fields {
  const meta = result.meta as Fields;
  const count = (meta.withdrawn ? 0 : Number(meta.count)) - total.count;
  return { ...(combined(result, total.values, negate) as Fields), meta: { ...meta, count } };
}
