import { z } from 'zod';

import { alertAfterSchema, alignSchema, collectionSchema, fieldSchema, fieldsSchema, waitingShape } from './common';

const WINDOW_TYPES = ['time', 'count', 'countWithDelay'] as const;

export const UNIT_NANOS = {
  days: 86_400_000_000_000n,
  hours: 3_600_000_000_000n,
  minutes: 60_000_000_000n,
  seconds: 1_000_000_000n,
  milliseconds: 1_000_000n,
  microseconds: 1000n,
  nanoseconds: 1n,
} as const;

export type WindowType = (typeof WINDOW_TYPES)[number];
export type WindowUnit = keyof typeof UNIT_NANOS;

export const WINDOW_UNITS = Object.keys(UNIT_NANOS) as [WindowUnit, ...WindowUnit[]];

export const MAX_BUFFER_EVENTS = 2_000_000;

const LONGEST_NANOS = 36_600n * UNIT_NANOS.days;

/** The settings that only some types take. `unit` and `delaySize` are then required. */
export const WINDOW_SETTINGS: Record<WindowType, readonly string[]> = {
  time: ['unit', 'align', 'grace', 'maxWait'],
  count: [],
  countWithDelay: ['unit', 'delaySize'],
};

export const windowSchema = z
  .strictObject({
    type: z.enum(WINDOW_TYPES),
    size: z.int().positive().describe('A length in `unit` for a time window, otherwise a number of events.'),
    unit: z.enum(WINDOW_UNITS).optional(),
    delaySize: z.int().positive().optional().describe('How long a full buffer waits, in `unit`.'),
    align: alignSchema,
    partitionBy: fieldsSchema.default([]).describe('One buffer for each value of these fields.'),
    distinctBy: fieldSchema.optional().describe('Within a buffer, an event that repeats this field is ignored.'),
    collection: collectionSchema,
    alertAfter: alertAfterSchema,
    ...waitingShape,
  })
  .superRefine((window, context) => {
    const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });

    for (const key of ['unit', 'delaySize', 'align', 'grace', 'maxWait'] as const) {
      const applies = WINDOW_SETTINGS[window.type].includes(key);
      if (!applies && window[key] !== undefined) {
        refuse(key, `"${key}" does not apply to a ${window.type} window`);
      } else if (applies && window[key] === undefined && (key === 'unit' || key === 'delaySize')) {
        refuse(key, `a ${window.type} window needs "${key}"`);
      }
    }
    if (window.type !== 'time' && window.size > MAX_BUFFER_EVENTS) {
      refuse('size', `a buffer holds at most ${MAX_BUFFER_EVENTS} events`);
    }
    const lengthKey = window.type === 'time' ? 'size' : 'delaySize';
    if (window.unit && BigInt(window[lengthKey] ?? 0) * UNIT_NANOS[window.unit] > LONGEST_NANOS) {
      refuse(lengthKey, 'expected at most 100 years');
    }
    for (const name of window.partitionBy.filter((field) => field === 'meta' || field === 'events')) {
      refuse('partitionBy', `a result keeps "${name}" for itself`);
    }
  });

export type WindowDefinition = z.output<typeof windowSchema>;
