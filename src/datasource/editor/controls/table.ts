import type { Setting } from '../../../../engine/model/query/settings';

import { amountControl, type Control, nameControl, namesControl, textControl } from './control';
import { AdHocFilterRows, FilterRows } from './FilterRows';
import { Actions, Counters, List, Metrics, Mode, Order } from './fixedChoices';
import { GroupBy, Reducer, Step, Unit } from './seriesControls';
import { Combine, Sort } from './tableControls';

export const CONTROLS: Record<Setting, Control> = {
  solution: nameControl('solution', { label: 'Solution' }),
  stream: nameControl('stream', { label: 'Stream' }),
  function: nameControl('function', { label: 'Aggregator', placeholder: "The stream's last" }),
  solutions: namesControl('solutions', { label: 'Solutions' }),
  streams: namesControl('streams', { label: 'Streams' }),
  functions: namesControl('functions', { label: 'Functions' }),
  filters: FilterRows,
  adHocFilters: AdHocFilterRows,
  search: textControl('search', { label: 'Containing', placeholder: 'Any text' }),

  topology: nameControl('topology', { label: 'Topology' }),
  withTopology: nameControl('withTopology', { label: 'With topology', placeholder: 'Any or none' }),
  level: nameControl('level', { label: 'Level', placeholder: 'The top level' }),
  parentLevel: nameControl('parentLevel', { label: 'Parent level', placeholder: 'The one above' }),
  parents: namesControl('parents', { label: 'Parents', tooltip: 'Only nodes below these.' }),
  keys: namesControl('keys', { label: 'Nodes' }),

  metrics: Metrics,
  kpis: namesControl('kpis', { label: 'KPIs' }),
  values: namesControl('values', { label: 'Values' }),
  columns: namesControl('columns', { label: 'Columns' }),
  actions: Actions,
  list: List,
  field: nameControl('field', { label: 'Field' }),

  mode: Mode,
  counters: Counters,
  step: Step,
  reducer: Reducer,
  groupBy: GroupBy,
  forgetAfter: textControl('forgetAfter', {
    label: 'Forget after',
    tooltip: 'Leaves out groups that have been silent for longer than this, such as 7d.',
    placeholder: 'Never',
  }),
  above: amountControl('above', { label: 'Above', placeholder: 'Any' }),
  below: amountControl('below', { label: 'Below', placeholder: 'Any' }),
  top: amountControl('top', { label: 'Top', placeholder: 'All series' }),
  order: Order,
  legend: textControl('legend', {
    label: 'Legend',
    tooltip: 'The name of each series. {{label}} stands for the value of that label.',
    placeholder: 'Automatic',
  }),
  unit: Unit,

  sort: Sort,
  limit: amountControl('limit', { label: 'Rows' }),
  combine: Combine,
};
