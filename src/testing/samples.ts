import type { CorrectionJob, CorrectionPlan } from '../../engine/model/api/corrections';
import type { EditPlan } from '../../engine/model/api/edits';
import type { KeptSummary } from '../../engine/model/api/kept-events';
import type { Result, ResultMeta, ResultPage } from '../../engine/model/api/results';
import type { AggregatorSummary, SessionView } from '../../engine/model/api/sessions';
import type { SolutionText, StreamStatus } from '../../engine/model/api/solutions';
import type { EngineStatus } from '../../engine/model/api/status';
import type { Fill } from '../../engine/model/api/topologies';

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
  healthyAgeMs: 25 * 3_600_000,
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

export function result(values: object = {}, meta: Partial<ResultMeta> = {}): Result {
  const { id, count, start, end, firstEventAt, lastEventAt } = session();
  const origin = { id, key: 'k1', revision: 1, stream: 'flights', function: 'daily', reason: 'operator' } as const;
  return {
    carrier: 'UA',
    miles: 230090,
    ...values,
    meta: { ...origin, count, start, end, firstEventAt, lastEventAt, ...meta },
  };
}

export const resultPage = (items: Result[] = [], change: Partial<ResultPage> = {}): ResultPage => ({
  items,
  next: 'later',
  more: false,
  zone: 'America/New_York',
  openSessions: 0,
  openSessionsBy: [],
  ...change,
});

export const keptSummary = (): KeptSummary => ({
  stream: 'flights',
  keepEvents: '400d',
  events: 154,
  oldest: session().firstEventAt,
  newest: session().lastEventAt,
  completeFrom: null,
});

const correction = () => ({
  stream: 'flights',
  from: session().start,
  to: session().end,
  events: 1,
  totals: { changed: 1, new: 0, withdrawn: 0, sessions: 0 },
  notes: [],
});

export const correctionPlan = (change: Partial<CorrectionPlan> = {}): CorrectionPlan => ({
  ...correction(),
  kind: 'retract',
  zone: 'America/New_York',
  widened: false,
  changes: [
    {
      stream: 'flights',
      change: 'changed',
      open: false,
      key: 'k1',
      group: { carrier: 'UA' },
      start: session().start,
      end: session().end,
      before: { flights: 154, miles: 10009 },
      after: { flights: 154, miles: 10 },
    },
  ],
  ...change,
});

export const job = (change: Partial<CorrectionJob> = {}): CorrectionJob => ({
  ...correction(),
  kind: 'retract',
  id: 1,
  state: 'running',
  progress: 0.25,
  by: 'editor',
  startedAt: minutesAgo(1),
  endedAt: null,
  error: null,
  ...change,
});

export const fill = (change: Partial<Fill> = {}): Fill => ({
  state: 'none',
  refusal: null,
  skipped: [],
  error: null,
  isAdvised: false,
  actor: null,
  startedAt: null,
  progress: 0,
  read: 0,
  taken: 0,
  rejected: 0,
  firstRejection: null,
  ...change,
});
