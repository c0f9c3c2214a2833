import { z } from 'zod';

import { durationMs, positiveDurationSchema } from './duration';

const count = (fallback: number): z.ZodDefault<z.ZodCoercedNumber> => z.coerce.number().int().min(0).default(fallback);

const settingsSchema = z.object({
  memoryMb: z.coerce.number().int().min(16).optional(),
  decodeThreads: z.coerce.number().int().min(0).max(64).optional(),
  maxSessions: count(5_000_000),
  maxQueuedRequests: count(1000),
  maxRequestTime: positiveDurationSchema.default('30s').transform(durationMs),
  diskReserveMb: count(256),
  compactAboveKb: count(32_768),
  spillAboveKb: count(6144),
  sliceSize: z.coerce.number().int().min(1).max(100_000).default(4000),
  keepRejected: z.coerce.number().int().min(0).optional(),
  keepActivity: count(10_000),
  historyInterval: positiveDurationSchema.default('1m').transform(durationMs),
  historyRetention: positiveDurationSchema.default('14d').transform(durationMs),
  // The rest apply to a cluster.
  partitions: z.coerce.number().int().min(1).max(256).default(12),
  failoverAfter: positiveDurationSchema.default('10s').transform(durationMs),
  maxWaitingEvents: count(2_000_000),
});

/** The bounds of one engine. Durations are in milliseconds. */
export type Settings = z.output<typeof settingsSchema>;

export const DEFAULT_SETTINGS: Settings = settingsSchema.parse({});

/** Reads `maxSessions` from PREFIX + `MAX_SESSIONS`, and so on. */
export function settingsFromEnv(env: Record<string, string | undefined>, prefix: string): Settings {
  const variableOf = (key: PropertyKey): string => prefix + String(key).replace(/[A-Z]/g, '_$&').toUpperCase();
  const given = Object.keys(settingsSchema.shape).map((key) => [key, env[variableOf(key)] || undefined]);
  const parsed = settingsSchema.safeParse(Object.fromEntries(given));
  if (!parsed.success) {
    throw new Error(
      parsed.error.issues.map(({ path, message }) => `${variableOf(path.join())}: ${message}`).join('\n')
    );
  }
  return parsed.data;
}
