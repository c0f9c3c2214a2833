import type { Mending } from '../../model/api/activity';
import { excerptOf, excerptOfText } from '../../values/excerpt';
import { stringifyJson } from '../../values/json';
import { Decimal } from '../../values/decimal';
import type { Fields, Value } from '../../values/value';

const SHOWN_CHANGES = 50;
/** Below this, an object is compared as a whole. */
const MAX_DEPTH = 8;

type Change = Mending['changes'][number];

function isObject(value: Value | undefined): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Decimal);
}

function* changesOf(before: Fields, after: Fields, path: readonly string[]): Generator<Change> {
  for (const name of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const [from, to] = [before, after].map((fields) => (Object.hasOwn(fields, name) ? fields[name] : undefined));
    if (isObject(from) && isObject(to) && path.length < MAX_DEPTH) {
      yield* changesOf(from, to, [...path, name]);
    } else if (stringifyJson(from) !== stringifyJson(to)) {
      yield {
        field: excerptOfText([...path, name].join('.')),
        ...(from !== undefined && { from: excerptOf(from) }),
        ...(to !== undefined && { to: excerptOf(to) }),
      };
    }
  }
}

/** What the activity says of a mended event. `listed` is text if it could not be read. */
export function mendingOf(listed: Fields | string, mended: Fields): Mending {
  const isUnreadable = typeof listed === 'string';
  const changes = [...changesOf(isUnreadable ? {} : listed, mended, [])];
  return {
    unreadable: isUnreadable ? excerptOfText(listed) : undefined,
    changes: changes.slice(0, SHOWN_CHANGES),
    moreChanges: Math.max(0, changes.length - SHOWN_CHANGES) || undefined,
  };
}
