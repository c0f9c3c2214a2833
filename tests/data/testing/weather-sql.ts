import { DuckDBInstance } from '@duckdb/node-api';

import { dataFile } from './ways';

/** Times are seconds since 1970. `next` is when the station next gave this column. */
const readingsOf = (column) => `
  SELECT origin, t, ${column} AS value, lead(t) OVER w AS next, lag(t) OVER w AS earlier, lag(${column}) OVER w AS was
  FROM weather WHERE ${column} IS NOT NULL WINDOW w AS (PARTITION BY origin ORDER BY t)`;

/** How long each reading of a column held within each step. */
const levelsOf = (column, fillS) => `
  SELECT origin, step, value, least(next, t + ${fillS}, stop) - greatest(t, start) AS seconds
  FROM (${readingsOf(column)}) JOIN steps ON t < stop AND start < least(next, t + ${fillS})`;

/** A period is `length` steps of `stepHours` on New York's clocks. Steps that begin after `horizon` are not filled. */
const sqlOf = ({ station = '%', stepHours, length = 1, fillS }, horizon) => `
  WITH weather AS MATERIALIZED (
    SELECT *, epoch(time_hour)::BIGINT AS t FROM read_csv('${dataFile('weather')}', nullstr = 'NA')
    WHERE origin LIKE '${station}'
  ), steps AS MATERIALIZED (
    SELECT row_number() OVER w AS step, epoch(bound)::BIGINT AS start, epoch(lead(bound) OVER w)::BIGINT AS stop
    FROM range(TIMESTAMPTZ '2012-12-25 00:00Z', TIMESTAMPTZ '2014-01-05 00:00Z', INTERVAL 1 HOUR) AS hours(bound)
    WHERE hour(timezone('America/New_York', bound)) % ${stepHours} = 0 WINDOW w AS (ORDER BY bound)
  ), periods AS MATERIALIZED (
    SELECT step AS period, unnest(range(step, step + ${length})) AS step FROM steps
  ), bounds AS (
    SELECT period, min(start) AS start, max(stop) AS stop FROM periods JOIN steps USING (step) GROUP BY ALL
  ), results AS (
    SELECT DISTINCT origin, period FROM weather JOIN steps ON t < stop AND start <= t + ${fillS} JOIN periods USING (step)
    WHERE start <= ${horizon}
  ), plain AS (
    SELECT origin, period, count(*) AS count, count(wind_gust) AS gusts, max(wind_gust) AS gust, sum(precip) AS rain,
      avg(temp) AS mean, arg_max(pressure, t) AS latest
    FROM weather JOIN steps ON start <= t AND t < stop JOIN periods USING (step) GROUP BY ALL
  ), pressures AS (
    SELECT origin, period, sum(value * seconds) / sum(seconds) AS pressure
    FROM (${levelsOf('pressure', fillS)}) JOIN periods USING (step) GROUP BY ALL
  ), winds AS (
    SELECT origin, period, sum(value * seconds) / 3600 AS windRun
    FROM (${levelsOf('wind_speed', fillS)}) JOIN periods USING (step) GROUP BY ALL
  ), frosts AS (
    SELECT origin, period, sum(if(value, seconds, 0)) / 60 AS frost
    FROM (${levelsOf('coalesce(dewp < 32, false)', fillS)}) JOIN periods USING (step) GROUP BY ALL
  ), counters AS (
    SELECT origin, period, sum(if(value < was, value, value - was))::DOUBLE AS ticks, ticks / sum(t - earlier) * 3600 AS pace
    FROM (${readingsOf('hour')}) JOIN steps ON start <= t AND t < stop JOIN periods USING (step)
    WHERE was IS NOT NULL GROUP BY origin, period
  )
  SELECT origin, start::DOUBLE * 1000 AS startMs, stop::DOUBLE * 1000 AS endMs, coalesce(count, 0)::INT AS count,
    coalesce(gusts, 0)::INT AS gusts, gust, rain, mean, latest, pressure, windRun, frost, ticks, pace
  FROM results JOIN bounds USING (period) LEFT JOIN plain USING (origin, period) LEFT JOIN pressures USING (origin, period)
    LEFT JOIN winds USING (origin, period) LEFT JOIN frosts USING (origin, period) LEFT JOIN counters USING (origin, period)
  ORDER BY origin, start`;

/** What DuckDB makes of weather.csv. In `weir run` filling ends with the newest reading, and on an engine it goes on. */
export async function weatherBySql(periods, { fillsOn }) {
  const instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' });
  const connection = await instance.connect();
  try {
    const horizon = fillsOn ? 'epoch(now())' : '(SELECT max(t) FROM weather)';
    return (await connection.runAndReadAll(sqlOf(periods, horizon))).getRowObjectsJS();
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}
