import { DefinitionFault, Rejection } from '../values/errors';
import { stringifyJson } from '../values/json';
import { isAlwaysMissing } from '../values/missing';

import { compileExpression } from './compile';

const event = {
  tags: '{"env": "dev", "cost center": [7, 0.10000000000000000001], "owner": "NA"}',
  parsed: { env: 'prod' },
  prices: '[[0, "0.5"], [10, 0.25]]',
  included: 100,
  word: 'dev',
  deep: '['.repeat(10_000),
};

const compiled = (source) => compileExpression(source, { isMissing: isAlwaysMissing, time: undefined });
const TIERS = '[[0, 0], [1000, 0.10], [10000, 0.05]]';

it.each([
  [`49 + tiers(12000, ${TIERS})`, '1049'],
  [`tiers(1000, ${TIERS})`, '0'],
  [`tiers(1003, ${TIERS})`, '0.3'],
  [`tiers(-5, ${TIERS})`, '0'],
  [`tiers(absent, ${TIERS})`, 'null'],
  ['tiers(9007199254740993, [[1, 0.001]])', '9007199254740.992'],
  ['tiers(130, [[included, 0.07]])', '2.1'],
  ['tiers(130, [[0, 9], [included - 100, 2]])', '260'],
  ['tiers(130, [[0, absent]])', 'null'],
  ['tiers(14, json(prices))', '6'],
  ['json(tags).env', '"dev"'],
  ['json(tags)["cost center"][1]', '0.10000000000000000001'],
  ['7 in json(tags)["cost center"]', 'true'],
  ['isMissing(json(tags).owner)', 'true'],
  ['json(parsed).env', '"prod"'],
  ['json(absent).env.name', 'null'],
  ['sqrt(0.0169)', '0.13'],
  ['sqrt(2)', '1.4142135623730951'],
  ['pow(1.1, 2)', '1.21'],
  ['pow(2, 64)', '18446744073709551616'],
  ['pow(-2, -3)', '-0.125'],
  ['pow(9, 0.5)', '3'],
  ['pow(0.5, 1e15)', '0'],
  ['log10(1000)', '3'],
  ['sin(radians(90)) + cos(0)', '2'],
  ['degrees(atan2(1, -1))', '135'],
  ['sqrt(absent) ?? pow(2, absent)', 'null'],
])('%s is %s', (source, json) => expect(stringifyJson(compiled(source).evaluate(event))).toBe(json));

it.each([
  ['json(word)', '"word" is "dev", which is not JSON'],
  ['json(deep)', 'more than 32 levels'],
  ['json(tags).env + 1', 'json(…).env is "dev", which is not a number'],
  ['tiers(1, prices)', 'read text with json(…)'],
  ['tiers(1, [[included, 1], [50, 2]])', 'the one from 50 follows 100'],
  ['sqrt(-included)', 'must be 0 or more'],
  ['log10(0)', 'must be above 0'],
  ['pow(0, -1)', 'division by zero'],
  ['pow(-8, 0.5)', 'is negative'],
  ['pow(1.5, 1e15)', 'out of range'],
  ['pow(10, 400.5)', 'out of range'],
])('%s rejects the event', (source, message) => {
  expect(() => compiled(source).evaluate(event)).toThrow(Rejection);
  expect(() => compiled(source).evaluate(event)).toThrow(message);
});

it.each([
  ['tiers(u, [0, 1])', '[from, price] pairs'],
  ['tiers(u, [])', '[from, price] pairs'],
  ['tiers(u, [[a, b, c]])', '[from, price] pairs'],
  ['tiers(u, [[10, 1], [0, 2]])', 'from the lowest up'],
  ['tiers(u, [[0, "free"]])', 'price is "free"'],
  ['tiers([1], prices)', 'a list can only'],
  ['lower(tags).env', 'only a field has parts'],
  ['weekDay(t)', 'did you mean "weekday"?'],
])('refuses %s', (source, message) => {
  expect(() => compiled(source)).toThrow(DefinitionFault);
  expect(() => compiled(source)).toThrow(message);
});
