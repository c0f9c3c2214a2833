import type { Page } from '../../engine/model/api/common';
import type { Activity } from '../../engine/model/api/activity';
import type { NewToken, Token } from '../../engine/model/api/access';
import type { ConnectorStatus, RefusedResult } from '../../engine/model/api/connectors';
import type { CorrectionAnswer, CorrectionJob } from '../../engine/model/api/corrections';
import type { PastDefinition, PastDefinitionText } from '../../engine/model/api/edits';
import type { DismissAnswer, FieldList, IngestAnswer, RejectedPage } from '../../engine/model/api/events';
import type { KeptPage, KeptSummary } from '../../engine/model/api/kept-events';
import type { ResultRevision } from '../../engine/model/api/results';
import type { SecretSummary } from '../../engine/model/api/secrets';
import type { ActionAnswer, ActionPreview, Affected, SessionPage } from '../../engine/model/api/sessions';
import type { SolutionSummary, StreamStatus } from '../../engine/model/api/solutions';
import type { TableSummary } from '../../engine/model/api/tables';
import type { HistorySeries, NodePage, RemoteStatus, TopologySummary } from '../../engine/model/api/topologies';
import type { Trial } from '../../engine/model/api/trial';
import type { QueryAnswer } from '../../engine/model/query/request';
import { APP_ID } from '../constants';
import { RESOURCES } from '../data/request';

import { aggregator, fill, keptSummary, page, plan, resultPage, session, solution, status, stream } from './samples';

const V1 = `${RESOURCES}/v1`;
const SOLUTION = `${V1}/solutions/:solution`;
const STREAM = `${SOLUTION}/streams/:stream`;
const TOPOLOGY = `${SOLUTION}/topologies/:topology`;
const SESSIONS = `${STREAM}/functions/:function/sessions`;

/** With no default answer, a request fails the test unless the test has given one. */
const route = <Answer>(method: 'get' | 'post' | 'put' | 'delete', path: string, answer?: Answer) => ({
  method,
  path,
  answer,
  isDryRun: false,
});

/** The same route with `?dryRun=true`. */
const dryRun = (method: 'post' | 'put', path: string) => ({ ...route(method, path, plan()), isDryRun: true });

export const ROUTES = {
  status: route('get', `${V1}/status`, status()),
  solutions: route<Page<SolutionSummary>>('get', `${V1}/solutions`, page(solution())),
  source: route('get', `${SOLUTION}/source`, solution()),
  createSolution: route<SolutionSummary>('put', `${SOLUTION}/source`),
  planSolution: dryRun('put', SOLUTION),
  saveSolution: route<SolutionSummary>('put', SOLUTION),
  planRollback: dryRun('post', `${SOLUTION}/rollback`),
  rollback: route<SolutionSummary>('post', `${SOLUTION}/rollback`),
  pastDefinitions: route<Page<PastDefinition>>('get', `${SOLUTION}/history`),
  pastDefinition: route<PastDefinitionText>('get', `${SOLUTION}/history/:revision`),
  deleteSolution: route<null>('delete', SOLUTION),
  streams: route('get', `${SOLUTION}/streams`, page(stream())),
  pause: route<StreamStatus>('post', `${STREAM}/pause`),
  resume: route<StreamStatus>('post', `${STREAM}/resume`),
  connectors: route<Page<ConnectorStatus>>('get', `${SOLUTION}/connectors`),
  refused: route<Page<RefusedResult>>('get', `${STREAM}/outputs/:output/refused`),
  redeliver: route<Affected>('post', `${STREAM}/outputs/:output/refused/redeliver`),
  discard: route<Affected>('post', `${STREAM}/outputs/:output/refused/discard`),
  aggregators: route('get', `${SOLUTION}/aggregators`, page(aggregator())),
  sessions: route<SessionPage>('get', SESSIONS, { ...page(session()), total: 1 }),
  session: route('get', `${SESSIONS}/:id`, session()),
  bufferedEvents: route<Page<object>>('get', `${SESSIONS}/:id/events`),
  preview: route<ActionPreview>('post', `${SOLUTION}/sessions/preview`, { sessions: 3, events: 40, closingEarly: 0 }),
  timeout: route<ActionAnswer>('post', `${SOLUTION}/sessions/timeout`),
  flush: route<ActionAnswer>('post', `${SOLUTION}/sessions/flush`),
  delete: route<ActionAnswer>('post', `${SOLUTION}/sessions/delete`),
  undo: route<Affected>('post', `${SOLUTION}/sessions/undo`),
  results: route('get', `${STREAM}/results`, resultPage()),
  revisions: route<Page<ResultRevision>>('get', `${STREAM}/results/:key/revisions`),
  kept: route<KeptSummary>('get', `${STREAM}/kept`, keptSummary()),
  keptEvents: route<KeptPage>('get', `${SOLUTION}/events`, { ...page(), stream: 'flights' }),
  retract: route<CorrectionAnswer>('post', `${STREAM}/retract`),
  restore: route<CorrectionAnswer>('post', `${STREAM}/restore`),
  recompute: route<CorrectionAnswer>('post', `${STREAM}/recompute`),
  jobs: route<{ items: CorrectionJob[] }>('get', `${SOLUTION}/jobs`, { items: [] }),
  cancelJob: route<CorrectionJob>('delete', `${SOLUTION}/jobs/:id`),
  rejected: route<RejectedPage>('get', `${STREAM}/rejected`, {
    ...page(),
    waiting: 0,
    dismissed: 0,
    dropped: 0,
    bound: null,
  }),
  dismiss: route<DismissAnswer>('post', `${STREAM}/rejected/dismiss`),
  resend: route<IngestAnswer>('post', `${STREAM}/rejected/resend`),
  activity: route<Page<Activity>>('get', `${SOLUTION}/activity`, page()),
  fields: route<FieldList>('get', `${STREAM}/fields`, { fields: [], reads: [] }),
  events: route<IngestAnswer>('post', `${STREAM}/events`),
  endBackfill: route<Affected>('post', `${SOLUTION}/backfills/:id/end`),
  trial: route<Trial>('post', `${V1}/try`),
  tables: route<Page<TableSummary>>('get', `${SOLUTION}/tables`, page()),
  deleteTable: route<null>('delete', `${SOLUTION}/tables/:table`),
  saveTable: route<TableSummary>('put', `${SOLUTION}/tables/:table`),
  topologies: route<Page<TopologySummary>>('get', `${SOLUTION}/topologies`, page()),
  nodes: route<NodePage>('get', `${TOPOLOGY}/nodes`),
  history: route<{ items: HistorySeries[] }>('get', `${TOPOLOGY}/history`, { items: [] }),
  fill: route('get', `${TOPOLOGY}/fill`, fill()),
  startFill: route('post', `${TOPOLOGY}/fill`, fill({ state: 'running' })),
  remotes: route<{ items: RemoteStatus[] }>('get', `${TOPOLOGY}/remotes`),
  merge: route<{ items: RemoteStatus[] }>('post', `${TOPOLOGY}/merge`),
  query: route<QueryAnswer>('post', `${V1}/query`, {
    frames: [{ name: '', type: 'timeseries-multi', notices: [], fields: [] }],
  }),
  tokens: route<Page<Token>>('get', `${V1}/tokens`, page()),
  createToken: route<NewToken>('post', `${V1}/tokens`),
  revokeToken: route<null>('delete', `${V1}/tokens/:id`),
  secrets: route<Page<SecretSummary>>('get', `${V1}/secrets`, page()),
  saveSecret: route<SecretSummary>('put', `${V1}/secrets/:name`),
  deleteSecret: route<null>('delete', `${V1}/secrets/:name`),
  settings: route<object>('get', `/api/plugins/${APP_ID}/settings`, { enabled: true, pinned: true }),
  dataSources: route<object[]>('get', '/api/datasources', []),
  dashboards: route<object[]>('get', '/api/search', []),
  alertRules: route<object[]>('get', '/api/v1/provisioning/alert-rules', []),
  saveSettings: route<object>('post', `/api/plugins/${APP_ID}/settings`),
};
