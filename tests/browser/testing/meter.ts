import type { Api } from '../fixtures';

const METER = `
name: meter
streams:
  - name: usage
    functions:
      - name: yearly
        aggregate:
          groupBy: [region, key]
          period: year
          values:
            units: { op: sum, field: units }
            peak: { op: max, field: load }
`;

export const USAGE = { solution: 'meter', stream: 'usage' };

/** Three open sessions, of which only the first has a peak. */
export async function installMeter(api: Api): Promise<void> {
  await api.define(METER);
  await api.send('meter', 'usage', [
    { region: 'north', key: 'a', units: 1, load: 7 },
    { region: 'north', key: 'a,b', units: 2 },
    { region: 'south', key: '007', units: 4 },
  ]);
}
