import { chosen, options } from './harness/options';
import { Profile } from './harness/profile';
import { type Row, type Suite, figure, medianMs } from './harness/report';
import { Served, type Settings, definitionOf } from './harness/served';

const READINGS = 2_000_000;
const SENSORS = 1000;
const BATCH = 5000;
const START_MS = Date.UTC(2024, 4, 1);

const CHANGES: Settings = { changes: { by: 'sensor', field: 'value', deadband: 0.5 } };

/** `lateShare` of the readings come ten seconds late. */
const SHAPES = [
  { name: 'filter', settings: { filter: 'step' }, lateShare: 0 },
  { name: 'arrival', settings: CHANGES, stream: {}, lateShare: 0 },
  { name: 'ordered', settings: CHANGES, lateShare: 0 },
  { name: 'late', settings: CHANGES, lateShare: 0.01 },
];

/** Each sensor reads once a second, with some noise, and takes a step in one of 50 readings. */
function lineOf(sensor: number, second: number): string {
  const phase = Math.floor(second) + sensor;
  const value = 20 + (Math.floor(phase / 50) % 7) + ((phase * 7) % 5) / 10;
  const ts = new Date(START_MS + 1000 * second).toISOString();
  return `{"sensor":"sensor-${sensor}","value":${value},"step":${phase % 50 === 0},"ts":"${ts}"}\n`;
}

function* readings(count: number, lateShare: number): Generator<Buffer> {
  for (let from = 0; from < count; from += BATCH) {
    const lines = Array.from({ length: Math.min(BATCH, count - from) }, (_, at) => {
      const number = from + at;
      const isLate = (number * 0.618034) % 1 < lateShare;
      return lineOf(number % SENSORS, Math.floor(number / SENSORS) - (isLate ? 10.5 : 0));
    });
    yield Buffer.from(lines.join(''));
  }
}

/** What a deadband costs, beside a filter that passes as many events. */
export const changesSuite: Suite = async (folder) => {
  const count = options.events ?? READINGS;
  const rows: Row[] = [];
  for (const { name, settings, stream, lateShare } of chosen(SHAPES)) {
    const profile = Profile.ifAsked(`changes-${name}`);
    const work = async (served: Served): Promise<Row> => {
      const before = served.child.usage.cpuSeconds;
      await served.send(readings(count, lateShare), { lanes: 1 });
      const cpuUs = (1e6 * (served.child.usage.cpuSeconds - before)) / count;
      let sensor = 0;
      const sendOld = (): Promise<void> => served.send([Buffer.from(lineOf(sensor++, count / SENSORS / 2))].values());
      return {
        Shape: name,
        'CPU for each reading': figure(cpuUs, 'µs'),
        'A request with one old reading': figure(await medianMs(21, sendOld), 'ms'),
      };
    };
    rows.push(await Served.with(folder, definitionOf(settings, stream), work, { profile }));
    profile?.print();
  }
  return rows;
};
