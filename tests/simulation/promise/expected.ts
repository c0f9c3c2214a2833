import { readBody, readingOfRequest } from '../../../engine/decode/events';
import { solutionSchema } from '../../../engine/model/definition/solution';
import { inputFields } from '../../../engine/plan/input-fields';
import { OfflineRun } from '../../../engine/solution/offline';
import { parseJson, stringifyJson } from '../../../engine/values/json';

import { MAIN, RENAMED } from './definitions';

const asRead = (value) => parseJson(stringifyJson(value));

/** A consumer knows that a renamed value is the one that it had before. */
export function underFirstNames(results) {
  return parseJson(stringifyJson(results).replaceAll(RENAMED, ''));
}

/** What `weir run` gives: the results of each stream, and the nodes of all topologies. */
export function expectedOf({ definition, tables, events, nowMs }) {
  const results = Object.fromEntries(definition.streams.map(({ name }) => [name, []]));
  const run = new OfflineRun(solutionSchema.parse(definition), {
    tables: new Map(Object.entries(asRead(tables))),
    nowMs,
    onResult: (stream, { data }) => results[stream].push(asRead(data)),
    onRejected: () => undefined,
  });
  const stream = run.solution.stream(MAIN);
  const reading = readingOfRequest(stream.definition, inputFields(stream));
  run.send(MAIN, readBody(Buffer.from(JSON.stringify(events)), 'json', reading).events);
  run.end();
  return { results, nodes: Array.from(run.nodes(), asRead) };
}

/** A result without what tells of its way: its ids, its revision, and why it was released. */
export function contentOf({ meta, n: _serial, ...fields }) {
  const { count, start, end, firstEventAt, lastEventAt, partial, withdrawn } = meta ?? {};
  return { ...fields, meta: meta && { count, start, end, firstEventAt, lastEventAt, partial, withdrawn } };
}

export function nodeContentOf({ level, id, kpis, coverage, leaves, children }) {
  return { level, id, kpis, coverage, leaves, children };
}
