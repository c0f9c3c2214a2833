import { lengthMs, periodAt, readTime } from './calendar';
import { evaluate } from './expressions';
import { Rejected } from './numbers';
import { LEVELS, readingOf, valueOf } from './operations';
import { accepted, byTime, groupsOf } from './rows';

const iso = (timeMs: number) => new Date(timeMs).toISOString();

function resultOf({ groupBy, values }, rows, span) {
  const inside = rows.filter(span.isInside);
  const group = groupBy.map((field) => [field, rows[0].data[field] ?? null]);
  const ownOf = ({ formula, ...settings }) =>
    formula
      ? (accepted([{ v: ownOf(values.v) }], (data) => [evaluate(formula, data)])[0] ?? null)
      : valueOf(settings, rows, span);
  const own = Object.entries(values).map(([name, settings]) => [name, ownOf(settings)]);
  const [firstEventAt, lastEventAt] = [inside[0], inside.at(-1)].map((row) => (row ? iso(row.time) : null));
  const meta = { count: inside.length, start: iso(span.start), end: iso(span.end), firstEventAt, lastEventAt };
  return { data: { ...Object.fromEntries([...group, ...own]), meta }, time: span.start };
}

/** With `marks: end`, a time on a bound lies in the period before it. */
const placeOf = ({ time, isEnd }) => (isEnd ? time - 1 : time);

/** The steps that hold one of a group's rows, or are filled after one. Without `every`, a step is a period. */
function stepsOf(rows, stepAt, fillMs: number) {
  const steps = new Map();
  for (const row of rows) {
    let step = stepAt(placeOf(row));
    steps.set(step.start, step);
    while (step.end <= row.time + fillMs) {
      step = stepAt(step.end);
      steps.set(step.start, step);
    }
  }
  return [...steps.values()];
}

/** Each period of so many steps that has one of these. */
function periodsAround(steps, stepAt, length: number) {
  const periods = new Map();
  for (const step of steps) {
    const run = [step];
    while (run.length < 2 * length - 1) {
      run.unshift(stepAt(run[0].start - 1));
      run.push(stepAt(run.at(-1).end));
    }
    run
      .slice(length - 1)
      .forEach(({ start, end }, at) => periods.set(end, { start: run[at].start, lastStart: start, end }));
  }
  return [...periods.values()];
}

/** Gives the step that holds a time, for rows with this one's anchor. */
function stepsFor(settings, { data }, { zone, writtenIn }) {
  const { period, every = period, anchor } = settings;
  const anchorMs = anchor && readTime(data[anchor], data[anchor].includes('T') ? writtenIn : zone);
  return (timeMs: number) => periodAt(timeMs, { ...settings, period: every, zone, anchorMs });
}

function byPeriod(settings, rows, context) {
  const { nowMs } = context;
  const { groupBy, period, every, fill, anchor } = settings;
  const fillMs = fill ? lengthMs(fill.for) : -Infinity;
  const newestMs = Math.max(...rows.map(placeOf));
  const length = every ? lengthMs(period) / lengthMs(every) : 1;
  // Anchors that give the same bounds share their results.
  const marked = rows.map((row) => ({
    ...row,
    data: { ...row.data, bounds: anchor && stepsFor(settings, row, context)(0) },
  }));
  return groupsOf(marked, [...groupBy, 'bounds']).flatMap((group) => {
    const stepAt = stepsFor(settings, group[0], context);
    const series = byTime(groupsOf(marked, groupBy).find((all) => all.includes(group[0])));
    const isOwn = (row) => group.includes(row);
    const hasRow =
      ({ start, end }) =>
      (row) =>
        isOwn(row) && start <= placeOf(row) && placeOf(row) < end;
    // Filling ends where a period of another anchor has had an event by the start, and has one after this anchor's last.
    const hasEnded = ({ data }, { start }) => {
      const last = byTime(group).findLast((row) => placeOf(row) < start);
      const stepOf = (row) => JSON.stringify(stepsFor(settings, row, context)(placeOf(row)));
      const others = series.filter((row) => !isOwn(row));
      const begun = others.filter(({ time }) => time <= start).map(stepOf);
      const hasLevel = Object.entries(settings.values).some(([name, { op }]) => op in LEVELS && data[name] !== null);
      return (
        data.meta.count === 0 && !hasLevel && others.some((row) => row.time > last.time && begun.includes(stepOf(row)))
      );
    };
    // On an engine, no flush releases an empty step that has not begun, unless an event lies beyond it.
    const hasLeft = (bounds) =>
      nowMs ? bounds.lastStart <= nowMs || group.some((row) => bounds.start <= placeOf(row)) : bounds.start <= newestMs;
    return periodsAround(stepsOf(group, stepAt, fillMs), stepAt, length)
      .filter(hasLeft)
      .flatMap((bounds) => {
        const result = resultOf(settings, series, { ...bounds, fillMs, isOwn, isInside: hasRow(bounds) });
        return hasEnded(result, bounds) ? [] : result;
      });
  });
}

/** Sessions follow arrival, so this holds only for rows that come in order. */
function byCondition(settings, rows) {
  return groupsOf(rows, settings.groupBy).flatMap((group) => {
    const sessions = [];
    for (const row of group) {
      if (sessions.length === 0 || evaluate(settings.close.before, row.data)) {
        sessions.push([]);
      }
      sessions.at(-1).push(row);
    }
    return sessions.map((own) =>
      resultOf(settings, group, { start: own[0].time, end: own.at(-1).time, isInside: (row) => own.includes(row) })
    );
  });
}

export function aggregate(settings, arrived, context) {
  const rows = accepted(arrived, (row) => {
    Object.values(settings.values).forEach((value) => readingOf(value, row.data));
    if (settings.anchor && readTime(row.data[settings.anchor]) === undefined) {
      throw new Rejected();
    }
    return row;
  });
  const endsLater = (row) =>
    row.data.meta && readTime(row.data.meta.end) > stepsFor(settings, row, context)(row.time).end;
  context.report({ taken: rows.length, hasLateInput: Boolean(settings.period) && rows.some(endsLater) });
  return byTime(settings.period ? byPeriod(settings, rows, context) : byCondition(settings, rows));
}
