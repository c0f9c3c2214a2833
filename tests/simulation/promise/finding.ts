import { stringifyJson } from '../../../engine/values/json';

/** Something that the engine did wrong. `rule` stays the same while a scenario is cut down. */
export class Finding extends Error {
  constructor(
    readonly rule: string,
    ...details: unknown[]
  ) {
    const lines = details.map((each) => (typeof each === 'string' ? each : (each.stack ?? stringifyJson(each))));
    super([rule, ...lines].join('\n  '));
  }
}

export function ensure(holds: unknown, rule: string, ...details: unknown[]) {
  if (!holds) {
    throw new Finding(rule, ...details);
  }
}

/** With every digit, and whatever the order of fields. */
export function textOf(row) {
  const isRecord = (value) => value?.constructor?.name === 'Object';
  const sorted = (value) =>
    isRecord(value)
      ? Object.fromEntries(
          Object.keys(value)
            .sort()
            .map((key) => [key, sorted(value[key])])
        )
      : value;
  return stringifyJson(sorted(row));
}

/** In any order. */
export function ensureSameRows(actual, expected, rule: string, subject: string) {
  const lacking = expected.map(textOf);
  const surplus = actual
    .map(textOf)
    .filter((text) => !lacking.includes(text) || !lacking.splice(lacking.indexOf(text), 1));
  const marked = (mark: string, texts: string[]) => texts.sort().map((text) => `${mark} ${text}`);
  ensure(
    surplus.length + lacking.length === 0,
    rule,
    subject,
    ...marked('has  ', surplus),
    ...marked('lacks', lacking)
  );
}
