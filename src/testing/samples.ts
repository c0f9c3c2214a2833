import type { EditPlan } from '../../engine/model/api/edits';
import type { AggregatorSummary, SessionView } from '../../engine/model/api/sessions';
import type { SolutionText, StreamStatus } from '../../engine/model/api/solutions';
import type { EngineStatus } from '../../engine/model/api/status';

export const minutesAgo = (minutes: number) => new Date(Date.now() - minutes * 60_000).toISOString();

export const page = <Item>(...items: Item[]) => ({ items, next: null });

export const status = (change: Partial<EngineStatus> = {}): EngineStatus => ({
  version: '0.1.0',
  startedAt: minutesAgo(60),
  org: 1,
  role: 'Admin',
  url: 'http://127.0.0.1:7464',
  solutions: 1,
  sessions: 3,
  disk: { usedBytes: 2 ** 20, freeBytes: 2 ** 30 },
  memory: { usedBytes: 0, limitBytes: 2 ** 30 },
  refusals: [],
  warnings: [],
  ...change,
});

export const solution = (change: Partial<SolutionText> = {}): SolutionText => ({
  name: 'airline',
  streams: 1,
  sessions: 3,
  revision: 1,
  updatedAt: '2024-03-01T12:00:00.000Z',
  updatedBy: 'admin',
  provisioned: false,
  yaml: 'name: airline\n',
  ...change,
});

export const plan = (change: Partial<EditPlan> = {}): EditPlan => ({
  keeps: [],
  renames: [],
  loses: [],
  blockedBy: [],
  ...change,
});

export const stream = (change: Partial<StreamStatus> = {}): StreamStatus => ({
  name: 'flights',
  paused: false,
  received: 0,
  rejected: 0,
  results: 0,
  lastEventAt: null,
  functions: [],
  ...change,
});

export const aggregator = (change: Partial<AggregatorSummary> = {}): AggregatorSummary => ({
  stream: 'flights',
  function: 'daily',
  kind: 'aggregate',
  groupBy: ['carrier'],
  period: 'day',
  zone: 'America/New_York',
  sessions: 3,
  oldestCreatedAt: minutesAgo(150.5),
  newestCreatedAt: minutesAgo(61.5),
  ...change,
});

export const session = (change: Partial<SessionView> = {}): SessionView => ({
  id: 's1',
  group: { carrier: 'UA' },
  values: { miles: 230090 },
  count: 154,
  start: '2013-03-10T05:00:00.000Z',
  end: '2013-03-11T04:00:00.000Z',
  firstEventAt: '2013-03-10T10:00:00.000Z',
  lastEventAt: '2013-03-11T02:00:00.000Z',
  createdAt: minutesAgo(150),
  updatedAt: minutesAgo(1),
  timeoutAt: minutesAgo(-90),
  pinned: false,
  held: false,
  late: false,
  ...change,
});
