import type { ConnectorKind } from '../../../../engine/model/definition/connectors';
import { type FunctionKind, kindOf, KINDS, traitsOf } from '../../../../engine/model/definition/functions';
import {
  connectorsOf,
  freeName,
  functionsOf,
  kpisOf,
  type PartList,
  partsOf,
  STREAMS,
  TOPOLOGIES,
} from '../definition/edits';
import type { Revision } from '../definition/revision';
import type { Settings } from '../definition/values';
import type { Form } from '../forms/form';
import { connectorFormOf, type Direction } from '../parts/connectors';
import { formOf } from '../parts/functions';
import { KPI_FORM } from '../parts/kpi';
import { KEEP_EVENTS, STREAM_FORM } from '../parts/stream';
import { freshTopology, TOPOLOGY_FORM } from '../parts/topology';

/** Where a drawer's fields come from: the input of `stream`, after `depth` of its functions. */
export interface Input {
  stream: unknown;
  depth?: number;
  /** The CSV settings, if they are being edited. */
  file?: unknown;
}

/** What a drawer edits or adds. */
export interface Subject {
  /** Such as "stream" or "window". */
  noun: string;
  about: string;
  form: Form;
  list: PartList;
  part: Settings;
  /** The place that it has or will have in its list. */
  index: number;
  isNew: boolean;
  input: (draft: Settings) => Input;
  /** Fields that do not come from the input. */
  fields?: (draft: Settings) => readonly string[] | undefined;
  levels?: readonly string[];
  canTry?: boolean;
  /** A sample of events would be no help with it. */
  needsNoSample?: boolean;
  adminOnly?: boolean;
  /** Nothing refers to it by name, and it takes no `renamedFrom`. */
  isConnector?: boolean;
}

/** The part called `name`, or else a new one at `index`, by default the end. */
function placed(
  { source }: Revision,
  list: PartList,
  name: string | undefined,
  fresh: Settings & { name: string },
  index?: number
): Pick<Subject, 'list' | 'part' | 'index' | 'isNew'> {
  const parts = partsOf(source, list);
  const part = parts.find((candidate) => candidate.name === name);
  if (part) {
    return { list, part, index: parts.indexOf(part), isNew: false };
  }
  const names = parts.map((other) => other.name);
  return { list, part: { ...fresh, name: freeName(fresh.name, names) }, index: index ?? parts.length, isNew: true };
}

export function streamSubject(revision: Revision, name?: string): Subject {
  const functions = revision.definition.streams.find((each) => each.name === name)?.functions ?? [];
  // The time may be in the items of a list.
  const depth = functions.findLastIndex((each) => traitsOf(each).splits !== undefined) + 1;
  return {
    ...placed(revision, STREAMS, name, { name: 'events', keepEvents: KEEP_EVENTS }),
    noun: 'stream',
    about: 'A stream takes events of one kind, and passes them through its functions.',
    form: STREAM_FORM,
    input: ({ from, file }) => (from === undefined ? { stream: name, depth, file: file ?? {} } : { stream: from }),
    canTry: true,
  };
}

/** `which` is a function's name, or the kind of a new one and its place. */
export function functionSubject(
  revision: Revision,
  stream: string,
  which: string | { kind: FunctionKind; index: number }
): Subject {
  const functions = revision.definition.streams.find(({ name }) => name === stream)?.functions ?? [];
  const existing = functions.find(({ name }) => name === which);
  const { kind, index } = typeof which === 'string' ? { kind: kindOf(existing ?? {}), index: 0 } : which;
  const { about, fresh, adminOnly } = KINDS[kind];
  const previous = functions[index - 1];
  const place = placed(
    revision,
    functionsOf(stream),
    existing?.name,
    { name: kind, [kind]: fresh?.(previous && traitsOf(previous)) },
    index
  );
  return {
    ...place,
    noun: kind,
    about,
    form: formOf(kind),
    input: () => ({ stream, depth: place.index }),
    canTry: true,
    adminOnly,
  };
}

export function connectorSubject(
  revision: Revision,
  stream: string,
  direction: Direction,
  kind: ConnectorKind,
  name?: string
): Subject {
  const { about, form } = connectorFormOf(direction, kind);
  const fresh = { name: `${direction === 'input' ? 'from' : 'to'}-${kind}` };
  return {
    ...placed(revision, connectorsOf(stream, direction), name, fresh),
    noun: direction,
    about,
    form,
    input: () => ({ stream }),
    needsNoSample: true,
    isConnector: true,
    adminOnly: true,
  };
}

export function topologySubject(revision: Revision, name?: string): Subject {
  const fresh = { name: 'topology', ...freshTopology(revision.definition.streams[0]?.name) };
  return {
    ...placed(revision, TOPOLOGIES, name, fresh),
    noun: 'topology',
    about: "A topology rolls a stream's results up through levels, such as sites, regions and a network.",
    form: TOPOLOGY_FORM,
    input: ({ stream }) => ({ stream }),
  };
}

export function kpiSubject(revision: Revision, topology: string, name?: string): Subject {
  const { stream, levels = [], kpis = [] } = revision.definition.topologies.find((one) => one.name === topology) ?? {};
  return {
    ...placed(revision, kpisOf(topology), name, { name: 'total', op: 'sum' }),
    noun: 'KPI',
    about: 'Each node has a value for it, computed over the leaves below that node.',
    form: KPI_FORM,
    input: () => ({ stream }),
    fields: ({ over }) => (over === undefined ? undefined : kpis.map((kpi) => kpi.name)),
    levels: levels.map((level) => level.name),
  };
}
