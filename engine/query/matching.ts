import { Pattern } from '../expressions/patterns/pattern';
import { literal } from '../expressions/term';
import { Problem } from '../model/api/problem';
import { type Filter, takesAll } from '../model/query/parts';
import { DefinitionFault, Rejection } from '../values/errors';
import { asNumeric, compareNumbers, compareTexts } from '../values/numbers';

type TextTest = (text: string) => boolean;

const ORDERS = {
  '<': (order: number) => order < 0,
  '<=': (order: number) => order <= 0,
  '>': (order: number) => order > 0,
  '>=': (order: number) => order >= 0,
};

export function isActive({ values, exclude }: Filter): boolean {
  return exclude ? values.length > 0 : !takesAll(values);
}

/** Whether it takes just the values that it lists. */
export function isExact({ values, match = 'equals', exclude }: Filter): boolean {
  return match === 'equals' && !exclude && !takesAll(values);
}

/** Whether a value, as a label spells it, passes the filter. */
export function textTestOf(filter: Filter): TextTest {
  const matches = matcherOf(filter);
  return filter.exclude ? (text) => !matches(text) : matches;
}

function matcherOf({ field, values, match = 'equals' }: Filter): TextTest {
  if (takesAll(values)) {
    return () => true;
  }
  if (match === 'equals') {
    const listed = new Set(values);
    return (text) => listed.has(text);
  }
  if (match === 'regex') {
    return patternTest(field, values);
  }
  const tests = values.map((bound) => boundTest(bound, ORDERS[match]));
  return (text) => tests.some((test) => test(text));
}

/** A number is compared with numbers alone, and any other bound as text. A missing value is on neither side. */
function boundTest(bound: string, holds: (order: number) => boolean): TextTest {
  const limit = asNumeric(bound);
  if (limit === undefined) {
    return (text) => text !== '' && holds(compareTexts(text, bound));
  }
  return (text) => {
    const number = asNumeric(text);
    return number !== undefined && holds(compareNumbers(number, limit));
  };
}

/** The patterns become one, so that its limits bound the work for each text. */
function patternTest(field: string, sources: readonly string[]): TextTest {
  const refusing = <Outcome>(work: () => Outcome): Outcome => {
    try {
      return work();
    } catch (error) {
      const isOfPattern = error instanceof DefinitionFault || error instanceof Rejection;
      throw isOfPattern ? new Problem(400, `In the filter on "${field}", ${error.message}`) : error;
    }
  };
  const compile = (source: string): Pattern => refusing(() => new Pattern(literal(source)));
  // Alone first, so that a message quotes what was typed, and a stray bracket cannot pair with one added here.
  compile(sources.join('|'));
  const whole = compile(`^(?s:${sources.map((source) => `(?:${source})`).join('|')})$`);
  return (text) => refusing(() => whole.occursIn(text));
}
