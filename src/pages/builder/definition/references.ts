import { fieldOfLevel } from '../../../../engine/model/definition/mqtt-topics';
import { PARENT_PREFIX, TOTAL_PREFIX } from '../../../../engine/model/definition/topology';
import { streamEntry, withFieldsRenamed } from '../../../../engine/model/field-references';

import { type Edit, editPart, type Part, partsOf, STREAMS, TOPOLOGIES } from './edits';
import { changedAt, listOf, type Settings, settingsOf, valueAt } from './values';

export interface Renaming {
  from: string;
  to: string;
}

/** The settings of a part that hold a name, and those that hold an expression. `*` stands for each item. */
interface Places {
  names?: readonly string[];
  expressions?: readonly string[];
}

function renamedAt(part: Settings, { names = [], expressions = [] }: Places, { from, to }: Renaming): Settings {
  const name = (value: unknown): unknown => (Array.isArray(value) ? value.map(name) : value === from ? to : value);
  const expression = (value: unknown): unknown =>
    typeof value === 'string' ? withFieldsRenamed(value, new Map([[from, to]])) : value;
  const named = names.reduce((changed, key) => changedAt(changed, key, name), part);
  return expressions.reduce((changed, key) => changedAt(changed, key, expression), named);
}

function changedEach(part: Settings, key: string, change: (item: Settings) => Settings): Settings {
  return changedAt(part, `${key}.*`, (item) => change(settingsOf(item)));
}

export function followStream(renaming: Renaming): Edit {
  const names = ['streams.*.from', 'topologies.*.stream', 'topologies.*.levels.*.stream', 'topologies.*.merge.stream'];
  const named = { from: streamEntry(renaming.from), to: streamEntry(renaming.to) };
  const expressions = [
    ...[...(FUNCTION_INPUTS.expressions ?? []), 'map.*', WHEN, BEFORE].map((key) => `streams.*.functions.*.${key}`),
    'topologies.*.kpis.*.where',
    'topologies.*.levels.*.removeWhen',
  ];
  return (source) => renamedAt(renamedAt(source, { names }, renaming), { expressions }, named);
}

/** A back end that names no topology is asked for its front end's name, so each goes on asking for the same one. */
export function followTopology({ from, to }: Renaming): Edit {
  return (source) =>
    changedEach(source, 'topologies', (front) =>
      changedEach(front, 'merge.remotes', (remote) => {
        const isHere = remote.url === undefined && (remote.solution ?? source.name) === source.name;
        if (isHere && remote.topology === from) {
          return { ...remote, topology: to };
        }
        return front.name === to && remote.topology === undefined ? { ...remote, topology: from } : remote;
      })
    );
}

export function followLevel(topology: Part, renaming: Renaming): Edit {
  const names = ['kpis.*.over', 'kpis.*.parentLevel', 'expose', 'merge.levels', 'merge.limitResult.level'];
  return editPart(topology, (settings) => renamedAt(settings, { names }, renaming));
}

const KPI_INPUTS: Places = {
  names: ['field', 'weight', 'ignoreValues.*.field', 'allowValues.*.field'],
  expressions: ['where'],
};

const OF_NODE: Places = { expressions: ['formula', 'defaultIf'] };

function prefixed(prefix: string, { from, to }: Renaming): Renaming {
  return { from: prefix + from, to: prefix + to };
}

export function followKpi(topology: Part, renaming: Renaming): Edit {
  return editPart(topology, (settings) =>
    changedEach(settings, 'kpis', (kpi) => {
      const inputs = kpi.over === undefined ? kpi : renamedAt(kpi, KPI_INPUTS, renaming);
      return renamedAt(renamedAt(inputs, OF_NODE, renaming), OF_NODE, prefixed(TOTAL_PREFIX, renaming));
    })
  );
}

const FUNCTION_INPUTS: Places = {
  names: [
    'unnest',
    'deduplicate.by',
    'changes.by',
    'changes.field',
    'window.partitionBy',
    'window.distinctBy',
    'aggregate.groupBy',
    'script.groupBy',
    'aggregate.anchor',
    'aggregate.values.*.field',
    'aggregate.values.*.weight',
  ],
  expressions: ['filter', 'require', 'aggregate.values.*.where'],
};

const WHEN = 'aggregate.close.when';
const BEFORE = 'aggregate.close.before';

const OWN_VALUES: Places = { expressions: ['aggregate.values.*.formula', WHEN] };

/** Once `close.before` names `event`, its bare names are the session's values, and no longer the event's fields. */
function readsSession(each: Settings): boolean {
  return /\bevent\./.test(String(valueAt(each, BEFORE)));
}

/** Whether what a function gives still has the field that it took. A script's cannot be told. */
function passesOn(each: Settings, field: string): boolean {
  if (each.aggregate !== undefined) {
    return listOf(valueAt(each, 'aggregate.groupBy')).includes(field);
  }
  const sets = [...Object.keys(settingsOf(each.map)), ...listOf(valueAt(each, 'lookup.fields'))];
  return each.script === undefined && !sets.includes(field);
}

/** A map's expressions read the field until one of them sets it. */
function followInMap(map: unknown, { from, to }: Renaming): Settings {
  const entries = Object.entries(settingsOf(map));
  const setAt = entries.findIndex(([field]) => field === from);
  return Object.fromEntries(
    entries.map(([field, expression], at) => {
      if (field === from && expression === null) {
        return [to, null];
      }
      const reads = typeof expression === 'string' && (setAt < 0 || at <= setAt);
      return [field, reads ? withFieldsRenamed(expression, new Map([[from, to]])) : expression];
    })
  );
}

function followInFunction(each: Settings, renaming: Renaming): Settings {
  const onEvent = { from: `event.${renaming.from}`, to: `event.${renaming.to}` };
  const inputs = renamedAt(each, FUNCTION_INPUTS, renaming);
  const named = renamedAt(inputs, { expressions: [WHEN, BEFORE] }, onEvent);
  // A close rule also reads the fields of its session's group.
  const isGroup = listOf(valueAt(each, 'aggregate.groupBy')).includes(renaming.from);
  const rules = [...(isGroup ? [WHEN] : []), ...(isGroup || !readsSession(each) ? [BEFORE] : [])];
  const closing = renamedAt(named, { expressions: rules }, renaming);
  return changedAt(closing, 'map', (map) => followInMap(map, renaming));
}

function followInOutput(output: Settings, renaming: Renaming): Settings {
  const named = renamedAt(output, { names: ['prometheus.labels', 'prometheus.values', 'kafka.key'] }, renaming);
  return changedAt(named, 'mqtt.topic', (topic) =>
    String(topic)
      .split('/')
      .map((level) => (fieldOfLevel(level) === renaming.from ? `{${renaming.to}}` : level))
      .join('/')
  );
}

function followInTopology(topology: Settings, stream: string, renaming: Renaming): Settings {
  const feedsLeaves = topology.stream === stream;
  const levels = changedEach(topology, 'levels', (level) => {
    const isOwn = level.stream === stream;
    const names = [...(feedsLeaves ? ['key'] : []), ...(isOwn ? ['ownKey', 'parent'] : [])];
    const describes = isOwn || (feedsLeaves && level.stream === undefined);
    const places = describes ? { names: [...names, 'label'], expressions: ['removeWhen'] } : { names };
    // With no `ownKey`, `key` names fields of two streams, and only one of those may have changed.
    const isShared = level.stream !== undefined && level.ownKey === undefined && isOwn !== feedsLeaves;
    const spelled = isShared && listOf(level.key).includes(renaming.from) ? { ...level, ownKey: level.key } : level;
    return renamedAt(spelled, places, renaming);
  });
  const fed = listOf(topology.levels)
    .map(settingsOf)
    .flatMap((level) => (level.stream === stream ? [level.name] : []));
  const isOwnValue = fed.length > 0 && !listOf(topology.kpis).some((kpi) => settingsOf(kpi).name === renaming.from);
  return changedEach(levels, 'kpis', (kpi) => {
    const inputs = feedsLeaves && kpi.over === undefined ? renamedAt(kpi, KPI_INPUTS, renaming) : kpi;
    const own = isOwnValue ? renamedAt(inputs, OF_NODE, renaming) : inputs;
    const ofParent = prefixed(PARENT_PREFIX, renaming);
    return fed.includes(kpi.parentLevel) ? renamedAt(own, { expressions: ['where'] }, ofParent) : own;
  });
}

/** Follows a field from a stream's function at `start`, through branches and into outputs and topologies, as far as it gets. */
function followField(source: Settings, stream: string, start: number, renaming: Renaming): Settings {
  const part = { list: STREAMS, name: stream };
  const functions = partsOf(source, { key: 'functions', of: part });
  const end = functions.findIndex((each, at) => at >= start && !passesOn(each, renaming.from));
  const followed = editPart(part, (settings) =>
    changedAt(settings, 'functions', () =>
      functions.map((each, at) => (at >= start && (end < 0 || at <= end) ? followInFunction(each, renaming) : each))
    )
  )(source);
  if (end >= 0) {
    return followed;
  }
  const sent = editPart(part, (settings) =>
    changedEach(settings, 'outputs', (output) => followInOutput(output, renaming))
  )(followed);
  return partsOf(source, STREAMS)
    .filter(({ from }) => [from].flat().includes(stream))
    .map(({ name }) => String(name))
    .reduce(
      (changed, name) => {
        const timed = editPart({ list: STREAMS, name }, (branch) =>
          renamedAt(branch, { names: ['time.field'] }, renaming)
        );
        return followField(timed(changed), name, 0, renaming);
      },
      changedEach(sent, TOPOLOGIES.key, (topology) => followInTopology(topology, stream, renaming))
    );
}

/** Where a revision has the value that it replaces. */
const PREVIOUS_PREFIX = 'meta.previous.';

export function followValue(aggregate: Part, renaming: Renaming): Edit {
  return (source) => {
    const index = partsOf(source, aggregate.list).findIndex(({ name }) => name === aggregate.name);
    const own = editPart(aggregate, (settings) =>
      renamedAt(
        renamedAt(settings, OWN_VALUES, renaming),
        { expressions: readsSession(settings) ? [BEFORE] : [] },
        renaming
      )
    )(source);
    return [renaming, prefixed(PREVIOUS_PREFIX, renaming)].reduce(
      (changed, each) => followField(changed, aggregate.list.of?.name ?? '', index + 1, each),
      own
    );
  };
}
