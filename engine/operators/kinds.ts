import {
  type FunctionDefinition,
  type FunctionKind,
  type FunctionSettings,
  kindOf,
} from '../model/definition/functions';
import { within } from '../values/errors';

import { Aggregate } from './aggregate/aggregate';
import { filterFunction } from './filter/filter';
import { Deduplicate } from './deduplicate/deduplicate';
import type { Setup, StreamFunction } from './operator';
import { Lookup } from './lookup/lookup';
import { MapFunction } from './map/map-function';
import { requireFunction } from './require/require';
import { ScriptFunction } from './script/script';
import { windowFunction } from './window/window';

const KINDS: { [Kind in FunctionKind]: (settings: FunctionSettings[Kind], setup: Setup) => StreamFunction } = {
  filter: filterFunction,
  require: requireFunction,
  map: (settings, setup) => new MapFunction(settings, setup),
  lookup: (settings, setup) => new Lookup(settings, setup),
  deduplicate: (settings, setup) => new Deduplicate(settings, setup),
  aggregate: (settings, setup) => new Aggregate(settings, setup),
  window: windowFunction,
  script: (settings, setup) => new ScriptFunction(settings, setup),
};

export function buildFunction(definition: FunctionDefinition, setup: Setup): StreamFunction {
  const build = <Kind extends FunctionKind>(kind: Kind): StreamFunction =>
    within([kind], () => KINDS[kind](definition[kind] as FunctionSettings[Kind], setup));
  return build(kindOf(definition));
}
