import { formatInstant, parseInstant } from '../time/instant';

import { scheduleOf } from './schedule';

it.each([
  ['0 6 * * MON-FRI', '2024-03-08T11:00:00Z', '2024-03-11T10:00:00.000Z'],
  ['0 6 * * MON-FRI', '2024-03-08T10:59:59.999999999Z', '2024-03-08T11:00:00.000Z'],
  ['*/10 * * * * *', '2024-03-08T11:00:10.5Z', '2024-03-08T11:00:20.000Z'],
  ['@monthly', '2024-03-08T11:00:00Z', '2024-04-01T04:00:00.000Z'],
  ['30 2 * * *', '2024-03-10T05:00:00Z', '2024-03-10T07:00:00.000Z'],
  ['30 1 * * *', '2024-11-03T06:10:00Z', '2024-11-04T06:30:00.000Z'],
  ['*/30 * * * *', '2024-11-03T06:10:00Z', '2024-11-03T06:30:00.000Z'],
])('"%s" in New York follows %s', (pattern, after, next) => {
  expect(formatInstant(scheduleOf(pattern, 'America/New_York')(parseInstant(after)))).toBe(next);
});

it('ends with its last year', () => {
  expect(scheduleOf('0 0 0 1 1 * 2020', 'UTC')(parseInstant('2021-01-01'))).toBeUndefined();
});

it.each([
  ['', 'expected a cron schedule'],
  ['daily', 'expected a cron schedule'],
  ['61 * * * *', 'expected a cron schedule'],
  ['2030-01-01T00:00:00', 'expected a cron schedule'],
  ['0 0 30 2 *', 'names no day on the calendar'],
])('refuses "%s"', (pattern, message) => expect(() => scheduleOf(pattern, 'UTC')).toThrow(message));
