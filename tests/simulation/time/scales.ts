/** A scenario's events lie a few of one of these lengths apart. Its periods, some of them sliding, are about as long. */
export const SCALES = {
  '10s': ['10s', '30s', 'minute', '7s', '30s every 10s', '1m every 15s'],
  '15m': ['15m', '30m', 'hour', '45m', '50m', '1h every 15m', '90m every 30m'],
  '1h': ['hour', '1h', '2h', '3h', '90m', '5h', '3h every hour', '4h every 2h'],
  '6h': ['6h', '8h', '12h', 'day', '1d every 6h', '16h every 8h'],
  '1d': ['day', 'day', '1d', '2d', '36h', '3d every day', '1w every 1d'],
  '1w': ['week', '1w', '2w', '3d', 'month', '3w every 1w'],
  month: ['month', 'month', 'month', 'quarter', '4w'],
};

export function coarserThan(scale: string) {
  const scales = Object.keys(SCALES);
  return scales[scales.indexOf(scale) + 1] ?? scale;
}

/** When each zone's clocks changed in 2024. Havana's skip and repeat midnight, and Lord Howe's move by half an hour. */
export const CLOCK_CHANGES = {
  UTC: [],
  'Asia/Kathmandu': [],
  'Europe/Berlin': ['2024-03-31T01:00Z', '2024-10-27T01:00Z'],
  'America/New_York': ['2024-03-10T07:00Z', '2024-11-03T06:00Z'],
  'America/Havana': ['2024-03-10T05:00Z', '2024-11-03T05:00Z'],
  'Australia/Lord_Howe': ['2024-04-06T15:00Z', '2024-10-05T15:30Z'],
};

export const ZONES = Object.keys(CLOCK_CHANGES);

export const MONTH_ENDS = ['2024-01-01', '2024-02-01', '2024-03-01', '2024-05-01', '2025-03-01'];

/** The day on which each group's periods start. */
export const ANCHORS = { a: '2023-01-31', b: '2023-08-30T02:30', c: '2024-02-29T17:45+01:00' };
