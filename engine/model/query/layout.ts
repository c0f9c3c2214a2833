import { metricLabels, possibleMetrics } from './metric-labels';
import { METRICS, type MetricName } from './metrics';
import { type QueryType, type VariableList } from './query';
import type { Setting, Settings } from './settings';

type Rows = Array<Array<Setting | false>>;

const STREAM: Rows = [['solution', 'stream'], ['filters']];
const AGGREGATOR: Rows = [['solution', 'stream', 'function'], ['filters']];
const DISPLAY: Rows = [['legend', 'unit']];

function seriesRows({ top }: Settings): Rows {
  return [['above', 'below', 'top', top !== undefined && 'order'], ...DISPLAY];
}

function valuesRows(settings: Settings): Rows {
  return [['values', 'reducer'], ['groupBy'], ...seriesRows(settings)];
}

function metricsRows({ metrics = [], mode }: Settings): Rows {
  const chosen = possibleMetrics(metrics);
  const labels = chosen.flatMap(metricLabels);
  const isCounter = (name: MetricName): boolean => METRICS[name].counter === true;
  const overTime = mode === 'history';
  return [
    ['metrics', 'mode', chosen.some(isCounter) && 'counters'],
    [overTime && 'step', overTime && !chosen.every(isCounter) && 'reducer'],
    [
      labels.includes('solution') && 'solutions',
      labels.includes('stream') && 'streams',
      labels.includes('function') && 'functions',
    ],
    ...DISPLAY,
  ];
}

function kpisRows(settings: Settings): Rows {
  const { mode } = settings;
  return [
    ['solution', 'topology', 'level'],
    ['parentLevel', 'parents', 'keys'],
    ['kpis', 'mode', mode === 'table' && 'limit'],
    mode === 'history' ? ['step', 'reducer'] : [],
    ...(mode === 'table' ? [] : seriesRows(settings)),
  ];
}

const OF_FUNCTIONS: Rows = [['solutions', 'streams', 'functions']];

const LIST_ROWS: Record<VariableList, Rows> = {
  solutions: [['withTopology']],
  streams: [['solutions']],
  functions: [['solutions', 'streams']],
  aggregators: [['solutions', 'streams']],
  groupFields: OF_FUNCTIONS,
  valueFields: OF_FUNCTIONS,
  groupValues: [...OF_FUNCTIONS, ['field'], ['filters']],
  topologies: [['solutions']],
  levels: [['solutions', 'topology']],
  historyLevel: [['solutions', 'topology', 'level']],
  kpis: [['solutions', 'topology']],
  nodes: [
    ['solutions', 'topology', 'level'],
    ['parentLevel', 'parents'],
  ],
  parents: [['solutions', 'topology', 'level'], ['parentLevel']],
};

const LAYOUTS: Record<QueryType, (settings: Settings) => Rows> = {
  metrics: metricsRows,
  sessions: () => [...AGGREGATOR, ['sort', 'limit']],
  sessionValues: (settings) => [...AGGREGATOR, ...valuesRows(settings)],
  periodSoFar: (settings) => [...STREAM, ...valuesRows(settings)],
  results: () => [...STREAM, ['columns', 'limit', 'combine']],
  resultValues: (settings) => [
    ['solution', 'stream', 'search'],
    ['filters'],
    ['mode', settings.mode === 'series' && 'step'],
    ...valuesRows(settings),
  ],
  sinceLastResult: (settings) => [...STREAM, ['groupBy'], ['forgetAfter'], ...seriesRows(settings)],
  kpis: kpisRows,
  connectors: () => [['solutions', 'streams']],
  variable: ({ list = 'solutions' }) => [
    ['list', 'search'],
    ...(Object.hasOwn(LIST_ROWS, list) ? LIST_ROWS[list] : []),
  ],
  annotations: () => [...OF_FUNCTIONS, ['actions']],
};

/** The settings that mean something to a query as it stands, in the rows of its editor. */
export function layoutOf(settings: Settings): Setting[][] {
  const rows: Rows = [...LAYOUTS[settings.queryType](settings), ['adHocFilters']];
  return rows.map((row) => row.filter((name) => name !== false)).filter(({ length }) => length > 0);
}
