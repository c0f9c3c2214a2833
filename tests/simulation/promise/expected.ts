import { readBody, readingOfRequest } from '../../../engine/decode/events';
import { solutionSchema } from '../../../engine/model/definition/solution';
import { inputFields } from '../../../engine/plan/input-fields';
import { OfflineRun } from '../../../engine/solution/offline';
import { parseJson, stringifyJson } from '../../../engine/values/json';

import { MAIN, RENAMED } from './definitions';

const asRead = (value) => parseJson(stringifyJson(value));

export function inputsOf({ streams }) {
  return streams.filter(({ from }) => !from).map(({ name }) => name);
}

/** An event names its stream in `to`, unless that is the main one. */
export function eventsFor(stream: string, events) {
  return events.filter(({ to = MAIN }) => to === stream);
}

/** A consumer knows that a renamed value is the one that it had before. */
export function underFirstNames(results) {
  return parseJson(stringifyJson(results).replaceAll(RENAMED, ''));
}

/** What `weir run` gives: the results of each stream, and the nodes of all topologies. */
export function expectedOf({ definition, tables, events, nowMs, sandbox }) {
  const results = Object.fromEntries(definition.streams.map(({ name }) => [name, []]));
  const run = new OfflineRun(solutionSchema.parse(definition), {
    tables: new Map(Object.entries(asRead(tables))),
    nowMs,
    sandbox,
    onResult: (stream, { data }) => results[stream].push(asRead(data)),
    onRejected: () => undefined,
  });
  for (const name of inputsOf(definition)) {
    const stream = run.solution.stream(name);
    const reading = readingOfRequest(stream.definition, inputFields(stream));
    run.send(name, readBody(Buffer.from(JSON.stringify(eventsFor(name, events))), 'json', reading).events);
  }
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
