import type { Patch } from '../../engine/model/query/editing';
import type { QueryType } from '../../engine/model/query/query';

interface QueryText {
  label: string;
  description: string;
  /** A threshold can read its answer. */
  givesNumbers: boolean;
  help: string[];
  /** By title. Each keeps the query's source, so that it runs on any engine. */
  examples: Record<string, Patch>;
}

const REDUCER_HELP =
  'Where several groups or periods fall into one number, the automatic reducer is exact: it never averages averages. A formula or a mapped value needs a reducer of your choice.';

export const QUERY_TEXTS: Record<QueryType, QueryText> = {
  metrics: {
    label: 'Metrics',
    description: 'Counts and ages of sessions, events, disk use',
    givesNumbers: true,
    help: [
      'How the engine is doing: one series for each aggregator, function, stream or connector. An empty list of solutions, streams or functions takes all of them.',
      'Use the current value in an alert rule, and the history in a chart. A step of a history shows its worst sample, unless you choose a reducer.',
    ],
    examples: {
      'Open sessions over time': { metrics: ['activeSessions'], mode: 'history' },
      'Sessions that are overdue now': { metrics: ['overdueSessions'], mode: 'current' },
      'Events rejected in the time range': { metrics: ['eventsRejected'], mode: 'current', counters: 'increase' },
    },
  },
  sessions: {
    label: 'Open sessions',
    description: 'A table, with a row for each',
    givesNumbers: false,
    help: [
      'The sessions that an aggregator holds now, with their groups, running values and times. The time range plays no part. An id links to its session.',
    ],
    examples: {
      'The 20 oldest': { sort: 'createdAt', limit: 20 },
      'The 20 with the most events': { sort: '-count', limit: 20 },
    },
  },
  sessionValues: {
    label: 'Values of open sessions',
    description: 'A running value for each group',
    givesNumbers: true,
    help: [
      'One number for each group and value of the sessions that are open now. What has been released is left out: "This period so far" includes it. The time range plays no part.',
      REDUCER_HELP,
    ],
    examples: {
      'The 10 groups with the most events': { values: ['meta.count'], groupBy: undefined, top: 10, order: 'highest' },
      'All events that are held': { values: ['meta.count'], groupBy: [], top: undefined },
    },
  },
  periodSoFar: {
    label: 'This period so far',
    description: 'Open sessions and released parts together',
    givesNumbers: true,
    help: [
      'What each group has used in the period under way, released or not. Use it for quotas. The time range plays no part.',
      "It needs a stream whose last aggregator is an aggregate with a period. It has that aggregate's own values, and none that a later map or lookup sets.",
    ],
    examples: {
      'The 10 highest groups': { groupBy: undefined, top: 10, order: 'highest' },
      'All events of this period': { values: ['meta.count'], groupBy: [], top: undefined },
    },
  },
  results: {
    label: 'Results',
    description: 'A table, with a row for each',
    givesNumbers: false,
    help: [
      "The results that a stream has released, newest first, each as its current revision. A result is in the time range if its period starts in it, so a month's result needs the first of that month.",
    ],
    examples: {
      'The newest 100': { limit: 100, combine: true },
      'Each part in a row of its own': { combine: false },
    },
  },
  resultValues: {
    label: 'Values of results',
    description: 'Time series or totals',
    givesNumbers: true,
    help: [
      'The values of the results whose periods start in the time range, over time or as one total. In a wide range a point joins several periods; set the step to decide how many.',
      REDUCER_HELP,
    ],
    examples: {
      'A point for each period': { mode: 'series', step: 'period' },
      'A point for each day': { mode: 'series', step: 'day' },
      'The total of each group': { mode: 'total', groupBy: undefined },
    },
  },
  sinceLastResult: {
    label: 'Time since last result',
    description: 'Finds groups that have fallen silent',
    givesNumbers: true,
    help: [
      'For each group, the seconds since the last event of its newest result. The time range plays no part, so a silent group stays in the answer until you let it be forgotten.',
    ],
    examples: {
      'Groups that have been silent for an hour': { above: 3600 },
      'The 10 most silent of the last week': { top: 10, order: 'highest', forgetAfter: '7d' },
    },
  },
  kpis: {
    label: 'KPIs',
    description: 'Of the nodes of a topology',
    givesNumbers: true,
    help: [
      "The KPIs of one level's nodes. Choose parents to see only the nodes below them. Each level of a node's path is a label.",
      'History is kept above the leaves. A step shows the mean of its samples: choose the minimum to see every outage.',
    ],
    examples: {
      'The 10 lowest nodes now': { mode: 'current', top: 10, order: 'lowest' },
      'A row for each node': { mode: 'table' },
    },
  },
  connectors: {
    label: 'Connectors',
    description: 'A table of their state, lag and last error',
    givesNumbers: false,
    help: ['A row for each input and output. To alert on one, use the metrics "Connector up" and "Connector lag".'],
    examples: {},
  },
  variable: {
    label: 'Names',
    description: 'The lists that variables offer',
    givesNumbers: false,
    help: [
      'What a dashboard variable can list. In other queries, write $name as an item of a list, and each chosen value becomes an item. Give the variable the custom All value $__all.',
    ],
    examples: { 'All solutions': { list: 'solutions' }, 'All streams': { list: 'streams' } },
  },
  annotations: {
    label: 'Activity',
    description: 'What operators did, and when',
    givesNumbers: false,
    help: [
      "The edits, flushes, deletions and corrections of the time range. A dashboard's annotations show the same on its charts.",
    ],
    examples: {
      'Saved definitions': { actions: ['define'] },
      Corrections: { actions: ['retract', 'restore', 'recompute'] },
    },
  },
};
