import {
  type FunctionDefinition,
  type FunctionKind,
  type FunctionSettings,
  kindOf,
} from '../model/definition/functions';
import { Aggregator } from '../sessions/aggregator';
import { within } from '../values/errors';

import { Aggregate } from './aggregate/aggregate';
import { ChangeFilter } from './changes/changes';
import { Deduplicate } from './deduplicate/deduplicate';
import { filterFunction } from './filter/filter';
import { Lookup } from './lookup/lookup';
import { MapFunction } from './map/map-function';
import type { Setup, StreamFunction } from './operator';
import { requireFunction } from './require/require';
import { ScriptFunction } from './script/script';
import { Unnest } from './unnest/unnest';
import { windowFunction } from './window/window';

const KINDS: { [Kind in FunctionKind]: (settings: FunctionSettings[Kind], setup: Setup) => StreamFunction } = {
  filter: filterFunction,
  require: requireFunction,
  map: (settings, setup) => new MapFunction(settings, setup),
  lookup: (settings, setup) => new Lookup(settings, setup),
  unnest: (field, setup) => new Unnest(field, setup),
  deduplicate: (settings, setup) => new Deduplicate(settings, setup),
  changes: (settings, setup) => new ChangeFilter(settings, setup),
  aggregate: (settings, setup) => new Aggregate(settings, setup),
  window: windowFunction,
  script: (settings, setup) => new ScriptFunction(settings, setup),
};

/** An operator, and what else it is. */
export interface Built {
  readonly function: StreamFunction;
  /** It holds sessions. */
  readonly aggregator: Aggregator | undefined;
  /** It remembers ids, and holds those of rejected events. */
  readonly deduplicator: Deduplicate | undefined;
}

export function buildFunction(definition: FunctionDefinition, setup: Setup): Built {
  const build = <Kind extends FunctionKind>(kind: Kind): StreamFunction =>
    within([kind], () => KINDS[kind](definition[kind] as FunctionSettings[Kind], setup));
  const built = build(kindOf(definition));
  return {
    function: built,
    aggregator: built instanceof Aggregator ? built : undefined,
    deduplicator: built instanceof Deduplicate ? built : undefined,
  };
}
