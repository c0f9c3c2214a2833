import { z } from 'zod';

import { durationMs, positiveDurationSchema, signedDurationSchema } from '../duration';

import {
  alertAfterSchema,
  alignSchema,
  collectionSchema,
  expressionSchema,
  fieldSchema,
  fieldsSchema,
  waitingShape,
} from './common';
import { checkSteps } from './step-checks';
import { valuesSchema } from './values';

export const CALENDAR_PERIODS = ['minute', 'hour', 'day', 'week', 'month', 'quarter', 'year'] as const;

export type CalendarPeriod = (typeof CALENDAR_PERIODS)[number];

export function isCalendarPeriod(period: string): period is CalendarPeriod {
  return CALENDAR_PERIODS.some((name) => name === period);
}

const periodSchema = z
  .string()
  .refine(
    (period) => isCalendarPeriod(period) || durationMs(period) > 0,
    `expected ${CALENDAR_PERIODS.join(', ')}, or a duration such as 15m`
  );

export const STEP_NAMES = ['minute', 'hour', 'day'] as const;

const everySchema = z
  .string()
  .refine(
    (every) => STEP_NAMES.some((name) => name === every) || durationMs(every) > 0,
    `expected ${STEP_NAMES.join(', ')}, or a duration such as 10s`
  );

const fillSchema = z.strictObject({
  for: positiveDurationSchema.describe(
    "How long after a group's last event its periods are filled, and a level holds."
  ),
});

const closeSchema = z.strictObject({
  idle: positiveDurationSchema.optional().describe('The gap since the last event.'),
  maxAge: positiveDurationSchema.optional().describe('The time since the first event.'),
  at: z.string().max(200).optional().describe("A cron schedule in the stream's zone."),
  count: z.int().positive().optional().describe('The number of events.'),
  when: expressionSchema.optional().describe("An expression over the session's values and `event`."),
  before: expressionSchema
    .optional()
    .describe("An expression: an event that passes it closes its group's session and begins the next."),
  batchEnd: z.boolean().optional().describe('The end of the request or buffer that brought the event.'),
});

function checkBounds(
  settings: Partial<Record<'period' | 'every' | 'offset' | 'anchor' | 'align', unknown>>,
  context: z.RefinementCtx
): void {
  const { period, every, anchor, align } = settings;
  const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
  for (const key of ['offset', 'anchor', 'align'] as const) {
    if (period === undefined && settings[key] !== undefined) {
      refuse(key, `"${key}" needs a period`);
    }
  }
  if (anchor !== undefined && every !== undefined) {
    refuse('anchor', 'sliding periods cannot have an anchor: remove "anchor" or "every"');
  }
  const step = String(every ?? period);
  if (align === 'utc' && isCalendarPeriod(step)) {
    refuse('align', `"${step}" always follows time.zone; "align: utc" needs a duration, such as 1d`);
  }
}

export const aggregateSchema = z
  .strictObject({
    groupBy: fieldsSchema.default([]),
    period: periodSchema.optional(),
    every: everySchema.optional().describe('Makes the periods slide: one begins this often.'),
    offset: signedDurationSchema
      .optional()
      .describe("Shifts the periods' bounds on the zone's clocks, such as 6h or -2h."),
    anchor: fieldSchema.optional().describe("Holds the day and time on which each group's periods start."),
    align: alignSchema,
    fill: fillSchema.optional().describe('Gives a silent group a result for each period: counts 0, the rest null.'),
    values: valuesSchema.default({}),
    close: closeSchema.default({}),
    expose: z.boolean().optional().describe('Lets Prometheus scrape the values of its open sessions.'),
    collection: collectionSchema,
    alertAfter: alertAfterSchema,
    ...waitingShape,
  })
  .superRefine(({ groupBy, values, expose }, context) => {
    if (expose && Object.keys(values).length === 0) {
      context.addIssue({ code: 'custom', path: ['expose'], message: 'there are no "values" to expose' });
    }
    if (groupBy.includes('meta')) {
      context.addIssue({ code: 'custom', path: ['groupBy'], message: 'a result keeps "meta" for itself' });
    }
    for (const name of Object.keys(values).filter((name) => name === 'meta' || groupBy.includes(name))) {
      context.addIssue({ code: 'custom', path: ['values', name], message: `the result already has a "${name}"` });
    }
  })
  .superRefine(checkBounds)
  .superRefine(checkSteps);

export type AggregateDefinition = z.output<typeof aggregateSchema>;
