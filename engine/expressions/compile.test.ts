import fc from 'fast-check';

import { DefinitionFault, Rejection } from '../values/errors';
import { parseJson, stringifyJson } from '../values/json';
import { missingTest } from '../values/missing';
import { numberTexts, SEEDED } from '../values/testing/arbitraries';

import { compileCondition, compileExpression } from './compile';

const options = { isMissing: missingTest(['-999']) };

const event = parseJson(`{
  "amount": 150, "price": "1.10", "other": "1.1", "SUMLEV": "050", "fifty": 50, "fiftyText": "50", "zero": 0,
  "id": 9007199254740993, "city": " Zu\\u0308rich ", "region": "NA", "empty": "", "broken": -999, "on": "TRUE",
  "Energy (Wh)": 4, "a.b": 1, "device": {"id": "d-17", "fw version": 2}, "tags": ["x", 7, {"n": 3}],
  "notes": 1, "order": 2, "index": 3, "this": 4, "day": "2024-03-31"
}`);

const evaluate = (source, fields = event) => compileExpression(source, options).evaluate(fields);

it.each([
  ['100 * 0.07', 7],
  ['0.1 + 0.2', 0.3],
  ['price * 3', 3.3],
  ['1 + 2 * 3 - 4 / 8', 6.5],
  ['-(amount - 160) % 4', 2],
  ['`Energy (Wh)` * a.b', 4],
  ['device["fw version"] + `device.fw version`', 4],
  ['tags[2].n + tags[1]', 10],
  ['notes + order + index + this', 10],
  ['absent + 1', null],
  ['region * 2', null],
  ['broken * 2', null],
  ['constructor', null],
  ['region', 'NA'],
  ['region ?? empty ?? 5', 5],
  ['coalesce(broken, zero, 1)', 0],
  ['zero == 0 ? "none" : 1 / zero', 'none'],
  ['if(absent > 1, 1, 2)', 2],
  ['round(1.005, 2)', 1.01],
  ['round(-2.5)', -3],
  ['round(1250, -2)', 1300],
  ['floor(-1.11, 1)', -1.2],
  ['ceil(61 / 60)', 2],
  ['abs(-price)', 1.1],
  ['max(0, amount - 200, price)', 1.1],
  ['min(amount, absent)', null],
  ['number(SUMLEV)', 50],
  ['text(id)', '9007199254740993'],
  ['upper(trim(city))', 'ZÜRICH'],
  ['lower(region)', 'na'],
  ['length("a😀") + length(absent)', 2],
  ['concat(SUMLEV, "-", absent, amount)', '050-150'],
  ['substring(day, 0, 7)', '2024-03'],
  ['substring("a😀", -1)', '😀'],
  ['replace(day, "-", "$&")', '2024$&03$&31'],
  ['split(day, "-", -1)', '31'],
  [String.raw`extract(device.id, "-(\d+)")`, '17'],
  ['extract(day, "x")', null],
  [String.raw`'it\'s\n'`, "it's\n"],
])('%s is %j', (source, value) => expect(evaluate(source)).toEqual(value));

it('keeps every digit of a large number', () => {
  expect(stringifyJson(evaluate('id + 2'))).toBe('9007199254740995');
});

it.each([
  'SUMLEV == "050" and SUMLEV == 50 and fifty != "050" and fiftyText != "050"',
  '7 == "7" && price == 1.1 && price == other && price != "1.1" && SUMLEV != fiftyText',
  'id == 9007199254740993 and id != 9007199254740992 and id == "9007199254740993"',
  'price < "9" and amount >= price and day < "2024-04-01"',
  'region == "NA" and broken == -999 and empty == "" and absent == ""',
  'absent == null and region == null and amount != null',
  'isMissing(broken) and !isMissing(zero) and isNumber(price) and not isNumber(city)',
  'on and on == true and (1 < 2) == "true"',
  'not amount == 1',
  'not amount + 1 < 0 and not zero',
  'not (amount > 1 and zero > 1)',
  'not amount > 1 or true',
  'not not amount > 1',
  'true or false and false',
  'not absent > 1',
  'absent ?? 0 < 1',
  'amount in [1, "150"] and amount not in [-1, fifty] and "7" in tags and "y" not in tags',
  'contains(city, "Zürich") and startsWith(SUMLEV, "0") and endsWith(amount, 50)',
  String.raw`matches(device.id, "(?i)^D-\d+$")`,
])('%s holds', (source) => expect(compileCondition(source, options).evaluate(event)).toBe(true));

it.each([
  ...['==', '!=', '<', '<=', '>', '>='].flatMap((operator) => [`absent ${operator} 1`, `broken ${operator} amount`]),
  'absent == absent',
  'region != "EU"',
  'absent not in [1]',
  'absent',
  'city == 5',
  '(not zero) == false',
  'not zero and false',
  'contains(absent, "a")',
])('%s does not hold', (source) => expect(compileCondition(source, options).evaluate(event)).toBe(false));

it('gives the same for a number as for its text', () => {
  const sources = fc.constantFrom('a + b', 'a - b', 'a < b', 'a == b', 'a >= 0.5', 'round(a * b, 2)', 'max(a, b)');
  const property = fc.property(sources, numberTexts, numberTexts, (source, a, b) => {
    const fromJson = evaluate(source, parseJson(`{"a":${a},"b":${b}}`));
    expect(stringifyJson(evaluate(source, { a, b }))).toBe(stringifyJson(fromJson));
  });
  fc.assert(property, SEEDED);
});

it.each([
  ['device.id * 2', '"device.id" is "d-17", which is not a number'],
  ['day > 100', '"day" is "2024-03-31", which is not a number'],
  ['amount / zero', 'division by zero: "zero" is 0'],
  ['amount and true', '"amount" is 150, which is neither true nor false'],
  ['lower(tags)', 'which is not text'],
  ['1 in amount', 'which is not a list'],
  ['round(1, price)', 'must be a whole number'],
  ['1e300 * 1e300', 'out of range'],
  ['replace(long, "a", long)', 'a text of at most 1000000 characters'],
  ['matches(long, "a{500}b")', 'too long for a pattern'],
])('%s rejects the event', (source, message) => {
  const run = () => evaluate(source, { ...event, long: 'a'.repeat(10_000) });
  expect(run).toThrow(Rejection);
  expect(run).toThrow(message);
});

it('does not backtrack', () => {
  expect(evaluate('matches(text, "^(a+)+$")', { text: `${'a'.repeat(10_000)}!` })).toBe(false);
});

it.each([
  ['a = 1', '"=" is not an operator; did you mean "=="?'],
  ['a <> 1', 'did you mean "!="?'],
  ['a > 1 AND b', 'in lower case'],
  ['unit price > 1', 'backticks'],
  ['Energy (Wh) > 1', 'backticks'],
  ['0 < a < 5', 'comparisons do not chain'],
  ['a >', 'Expected expression after > at character 4'],
  ['`a > 1', 'a closing `'],
  ['()', 'Expected an expression'],
  [' ', 'expected one expression'],
  ['"a > 1"', 'no quotes around the whole'],
  ['a + "-"', 'use concat'],
  ['a in (1, 2)', 'square brackets'],
  ['rond(a)', 'did you mean "round"?'],
  ['round()', 'expected round(number, places?)'],
  ['a.toUpperCase()', 'called by its name'],
  ['a[b]', 'a number or text in quotes'],
  ['a > 1e999', 'out of range'],
  ['matches(a, b)', 'a pattern is text in quotes'],
  ['matches(a, "(?=x)")', 'not valid RE2'],
  ['matches(a, "a{1000}b{1000}c{1000}")', 'repeats too much'],
])('refuses %s', (source, message) => {
  expect(() => compileCondition(source, options)).toThrow(DefinitionFault);
  expect(() => compileCondition(source, options)).toThrow(message);
});

it.each([
  ['parentheses', `${'('.repeat(4900)}1${')'.repeat(4900)}`, 'at most 200'],
  ['prefixes', `${'!'.repeat(9999)}a`, 'at most 200'],
  ['sums', `${'1+'.repeat(4900)}1`, 'at most 200'],
  ['parts', `${'a.'.repeat(4900)}a`, 'at most 200'],
  ['characters', 'a'.repeat(10_001), 'at most 10000 characters'],
])('refuses too many %s', (_, source, message) => expect(() => compileCondition(source, options)).toThrow(message));

it('fails in no other way, whatever is typed', () => {
  const pieces = 'amount city tags 1 "a" null ( ) [ ] , . ? : ?? + - / == < not and in ` round if concat'.split(' ');
  const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 7 }), (words) => {
    try {
      expect(evaluate(words.join(' '))).toBeDefined();
    } catch (error) {
      expect([DefinitionFault, Rejection]).toContain(error.constructor);
    }
  });
  fc.assert(property, { ...SEEDED, numRuns: 5000 });
});

it('lists the fields that it reads, and can be held to known ones', () => {
  const compile = (source) => compileExpression(source, { ...options, known: ['units', 'event'] });
  expect(compile('units > event.limit.max + units + event.list[0].n').fields).toEqual([
    'units',
    'event.limit.max',
    'event.list',
  ]);
  expect(() => compile('unit > 1')).toThrow('there is no "unit" here; did you mean "units"?');
});
