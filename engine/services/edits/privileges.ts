import { Problem } from '../../model/api/problem';
import { saysSend } from '../../model/definition/connectors';
import { KINDS, kindOf } from '../../model/definition/functions';
import type { SolutionDefinition } from '../../model/definition/solution';
import { type Lineage, identityIn } from '../../plan/lineage';

export interface TracedDefinition {
  definition: SolutionDefinition;
  lineage: Lineage;
}

/** The parts that run code or reach other hosts, each with the streams that feed it. Ids, since names can be swapped. */
function privilegedPartsOf(
  { definition: { streams, topologies }, lineage }: TracedDefinition,
  withSend: boolean
): string {
  const sources = new Map(streams.map(({ name, from }) => [name, from]));
  const idOf = (stream: string): string => identityIn(lineage, [stream]).id;
  // The streams have not been checked for loops yet. A set is walked to its end, however it grows meanwhile.
  const flowTo = (stream: string | undefined): string[] => {
    const fed = new Set(stream === undefined ? [] : [stream]);
    fed.forEach((name) => sources.get(name)?.forEach((source) => fed.add(source)));
    return Array.from(fed, (name) => JSON.stringify([idOf(name), sources.get(name)?.map(idOf).sort()])).sort();
  };

  const parts = [
    ...streams.flatMap(({ name, functions, inputs, outputs }) => [
      ...functions.flatMap((each) =>
        KINDS[kindOf(each)].adminOnly
          ? [[flowTo(name), identityIn(lineage, [name, each.name]).id, each[kindOf(each)]]]
          : []
      ),
      ...inputs.map((input) => [flowTo(name), 'input', input]),
      ...outputs.map(({ send, ...output }) => [flowTo(name), 'output', output, withSend && send]),
    ]),
    // By name, since that is the topology which a front end asks its back ends for.
    ...topologies.flatMap(({ name, merge }) => (merge ? [[name, { ...merge, stream: flowTo(merge.stream) }]] : [])),
  ];
  return parts
    .map((part) => JSON.stringify(part))
    .sort()
    .join();
}

/** Throws a Problem if only an Admin may make the one into the other. Undefined stands for no solution. */
export function refusePrivilegedChange(
  before: TracedDefinition | undefined,
  after: TracedDefinition | undefined
): void {
  // A file from before there was a `send` changes no connector. Where leaving it out matters, `refuseUnsaidSend` says so.
  const withSend = after !== undefined && saysSend(after.definition);
  if ((before ? privilegedPartsOf(before, withSend) : '') !== (after ? privilegedPartsOf(after, withSend) : '')) {
    throw new Problem(
      403,
      'Only an Admin may add, change or remove scripts, connectors or remotes, or change which streams feed them'
    );
  }
}
