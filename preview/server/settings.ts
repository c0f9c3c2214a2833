import { z } from 'zod';

const settingsSchema = z.object({
  jsonData: z.record(z.string(), z.unknown()).default({}),
  secureJsonData: z.record(z.string(), z.string()).default({}),
});

/** What Grafana keeps for an app or a data source, and sends with each call to its backend. */
export type Settings = z.output<typeof settingsSchema>;

export const NO_SETTINGS: Settings = settingsSchema.parse({});

/** Secrets that the update leaves out are kept. */
export function updated(settings: Settings, update: unknown): Settings {
  const { jsonData, secureJsonData } = settingsSchema.parse(update);
  return { jsonData, secureJsonData: { ...settings.secureJsonData, ...secureJsonData } };
}

/** Secrets are write-only: a page learns only which of them are set. */
export function visible({ jsonData, secureJsonData }: Settings): object {
  const set = Object.entries(secureJsonData).filter(([, value]) => value !== '');
  return { jsonData, secureJsonFields: Object.fromEntries(set.map(([key]) => [key, true])) };
}
