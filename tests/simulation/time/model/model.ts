import Big from 'big.js';

import { parseJson } from '../../../../engine/values/json';
import { eventsFor } from '../../promise/expected';

import { readTime } from './calendar';
import { FUNCTIONS } from './functions';
import { nodesOf } from './kpis';

const READ_NO_TIME = ['filter', 'map', 'unnest'];

function withTimes(rows, { field, writtenIn, marks }) {
  return rows
    .map((row) => ({ ...row, time: readTime(row.data[field], writtenIn), isEnd: marks === 'end' }))
    .filter(({ time }) => time !== undefined);
}

function throughStream({ time: settings, functions }, input, { reports, ...world }) {
  const time = { writtenIn: settings.zone, ...settings };
  let [rows, hasTimes] = [input, !time.field];
  for (const part of functions) {
    const kind = Object.keys(FUNCTIONS).find((each) => each in part);
    if (!hasTimes && !READ_NO_TIME.includes(kind)) {
      [rows, hasTimes] = [withTimes(rows, time), true];
    }
    rows = FUNCTIONS[kind](part[kind], rows, { ...time, ...world, report: (facts) => (reports[part.name] = facts) });
  }
  return hasTimes ? rows : withTimes(rows, time);
}

/** With its numbers as a reader of JSON gets them. */
function asRead(value) {
  if (value instanceof Big) {
    return parseJson(value.toFixed());
  }
  return value?.constructor?.name === 'Object'
    ? Object.fromEntries(Object.entries(value).map(([field, each]) => [field, asRead(each)]))
    : value;
}

/**
 * The right answer, worked out afresh from all the events that count. An engine fills periods up to `nowMs`; without that,
 * filling ends as in `weir run`.
 */
export function modelOf({ definition, tables, events, nowMs = undefined }) {
  const rowsOf = {};
  /** For each aggregate: how many inputs it has `taken`, and whether one of them ends after its period. */
  const reports = {};
  for (const stream of definition.streams) {
    const own = eventsFor(stream.name, events);
    const input = stream.from ? [stream.from].flat().flatMap((name) => rowsOf[name]) : own.map((data) => ({ data }));
    rowsOf[stream.name] = throughStream(stream, input, { tables, nowMs, reports });
  }
  const results = Object.entries(rowsOf).map(([name, rows]) => [name, rows.map(({ data }) => asRead(data))]);
  const nodes = definition.topologies.flatMap((topology) => nodesOf(topology, rowsOf));
  return { results: Object.fromEntries(results), nodes: nodes.map(asRead), reports };
}
