import { aggregate } from './aggregate';
import { lengthMs, readTime } from './calendar';
import { evaluate } from './expressions';
import { isMissing, numberOf } from './numbers';
import { accepted, byTime, groupsOf } from './rows';

const iso = (timeMs: number) => new Date(timeMs).toISOString();
const withFields = (row, fields) => ({ ...row, data: { ...row.data, ...fields } });

function metaOf(time: number, eventAt: number) {
  return { count: 1, start: iso(time), end: iso(time), firstEventAt: iso(eventAt), lastEventAt: iso(eventAt) };
}

/** One record for each event, or with `w` one that lies so many hours earlier. */
export const SCRIPT = `
  function onEvent({ k, u, v, c, w, since }, session) {
    const time = new Date(Date.parse(session.meta.lastEventAt) - w * 3600000);
    session.flush({ k, u, v, c, since }, w ? { time } : undefined);
  }`;

function script(_, rows) {
  return rows.map(({ data: { k, u, v, c, w = 0, since }, time: causedAt }) => {
    const time = causedAt - w * lengthMs('1h');
    return { data: { k, u, v, c, since, meta: metaOf(time, causedAt) }, time };
  });
}

function lookup({ table, by, fields, validFrom, optional }, rows, { tables, zone }) {
  const dated = byTime(tables[table].map((data) => ({ data, time: readTime(data[validFrom], zone) })));
  return rows.flatMap((row) => {
    const found = dated.findLast(
      ({ data, time }) => data[by] === row.data[by] && time <= row.time - Number(!!row.isEnd)
    );
    if (!found) {
      return optional ? row : [];
    }
    return withFields(row, Object.fromEntries(fields.map((field) => [field, found.data[field]])));
  });
}

function deduplicate({ by, within }, rows) {
  const isCopyOf = (one, other) =>
    by.every((field) => one.data[field] === other.data[field]) && Math.abs(one.time - other.time) < lengthMs(within);
  return rows.reduce((kept, row) => (kept.some((each) => isCopyOf(row, each)) ? kept : [...kept, row]), []);
}

function unnest(field: string, rows) {
  return rows.flatMap(({ data: { [field]: items, ...outer }, ...row }) =>
    items.map((item) => ({ ...row, data: { ...outer, ...item } }))
  );
}

function changes({ by, field, deadband }, rows) {
  const readings = accepted(rows, (row) => {
    const value = row.data[field];
    return isMissing(value) ? [] : { ...row, value: deadband === undefined ? value : numberOf(value) };
  });
  const hasMoved = ({ value }, last) =>
    deadband === undefined ? String(value) !== String(last.value) : value.minus(last.value).abs().gt(deadband);
  const passed = groupsOf(byTime(readings), by).flatMap((group) =>
    group.reduce((kept, row) => (kept.length === 0 || hasMoved(row, kept.at(-1)) ? [...kept, row] : kept), [])
  );
  return readings
    .filter((row) => passed.includes(row))
    .map((row) => withFields(row, { meta: metaOf(row.time, row.time) }));
}

/** Each takes its settings and all the rows that ever reach it, in their order of arrival, and gives all that leave. */
export const FUNCTIONS = {
  filter: (condition, rows) => accepted(rows, (row) => (evaluate(condition, row.data) ? row : [])),
  map: (fields, rows, context) =>
    Object.entries(fields).reduce(
      (left, [field, expression]) =>
        accepted(left, (row) => withFields(row, { [field]: evaluate(expression, row.data, context) })),
      rows
    ),
  lookup,
  deduplicate,
  unnest,
  changes,
  script,
  aggregate,
};
