import type { Readable } from 'node:stream';

import type { Page } from '../model/api/common';
import type { EditOptions, EditPlan, PastDefinition, PastDefinitionText, SourceRequest } from '../model/api/edits';
import { IDEMPOTENCY_HEADERS, type IngestAnswer } from '../model/api/events';
import type { KeptSelection } from '../model/api/kept-events';
import { Problem, problemSchema } from '../model/api/problem';
import { EXPORT_HEADERS, type ResultPage, type ResultQuery, type ResultRevision } from '../model/api/results';
import type { FileLookup, FileMatches, FilePart, FileReading } from '../model/api/sent-files';
import type {
  Affected,
  AggregatorSummary,
  SessionAction,
  SessionActionRequest,
  SessionPage,
  SessionQuery,
} from '../model/api/sessions';
import type { SolutionSummary, StreamStatus } from '../model/api/solutions';
import type { EngineStatus } from '../model/api/status';
import type { TableSummary, TableUpload } from '../model/api/tables';
import type { SolutionSource } from '../model/definition/solution';
import { parseJson, stringifyJson } from '../values/json';
import type { Value } from '../values/value';

import { Connection, type RawAnswer, type RawRequest } from './connection';

const MAX_ANSWER_BYTES = 256 * 1024 * 1024;

type Query = Record<string, string | number | boolean | undefined>;

/** A dry run answers with the plan. */
type EditAnswer<Options> = Options extends { dryRun: true } ? EditPlan : SolutionSummary;

export interface CallOptions extends Omit<RawRequest, 'method' | 'path'> {
  query?: Query;
  /** A body to send as JSON. */
  json?: unknown;
  /** Is told the size of each piece of the answer, and may end the call by throwing a Problem. */
  onBytes?(count: number): void;
}

export interface Upload {
  body: Buffer | string;
  contentType: string;
}

export interface SendOptions {
  idempotencyKey?: string;
  backfill?: string;
  part?: FilePart;
}

export interface SendAnswer extends IngestAnswer {
  /** The engine had these events already, and repeated its first answer. */
  replayed: boolean;
}

/** A template tag that percent-encodes what is put into a path. */
export function apiPath(literals: TemplateStringsArray, ...names: string[]): string {
  return String.raw(literals, ...names.map(encodeURIComponent));
}

function queryString(query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]): Array<[string, string]> =>
    value === undefined ? [] : [[name, String(value)]]
  );
  return given.length === 0 ? '' : `?${new URLSearchParams(given)}`;
}

/** The HTTP API of an engine. A refusal is thrown as the engine's own Problem, and numbers keep all their digits. */
export class EngineClient extends Connection {
  /** Calls any route that answers in JSON, or with nothing. */
  async call<Answer>(method: string, path: string, options: CallOptions = {}): Promise<Answer> {
    return (await this.readJson(await this.succeed(method, path, options), options.onBytes)) as Answer;
  }

  status(): Promise<EngineStatus> {
    return this.call('GET', '/v1/status');
  }

  solution(solution: string): Promise<SolutionSource> {
    return this.call('GET', apiPath`/v1/solutions/${solution}`);
  }

  streams(solution: string): Promise<Page<StreamStatus>> {
    return this.call('GET', apiPath`/v1/solutions/${solution}/streams`);
  }

  putSolution(solution: string, yaml: string): Promise<SolutionSummary> {
    const headers = { 'content-type': 'application/yaml' };
    return this.call('PUT', apiPath`/v1/solutions/${solution}`, { headers, body: yaml });
  }

  /** A definition and its tables, in one commit. A flush may take long. */
  putSource<const Options extends Partial<EditOptions>>(
    solution: string,
    source: SourceRequest,
    query: Options
  ): Promise<EditAnswer<Options>> {
    return this.call('PUT', apiPath`/v1/solutions/${solution}/source`, { query, json: source, timeoutMs: 0 });
  }

  rollBack<const Options extends Partial<EditOptions>>(
    solution: string,
    to: number,
    query: Options
  ): Promise<EditAnswer<Options>> {
    return this.call('POST', apiPath`/v1/solutions/${solution}/rollback`, { query, json: { to }, timeoutMs: 0 });
  }

  history(solution: string, cursor?: string): Promise<Page<PastDefinition>> {
    return this.call('GET', apiPath`/v1/solutions/${solution}/history`, { query: { cursor } });
  }

  revision(solution: string, revision: number): Promise<PastDefinitionText> {
    return this.call('GET', apiPath`/v1/solutions/${solution}/history/${String(revision)}`);
  }

  pauseOrResume(solution: string, stream: string, action: 'pause' | 'resume'): Promise<StreamStatus> {
    return this.call('POST', apiPath`/v1/solutions/${solution}/streams/${stream}/${action}`);
  }

  tables(solution: string): Promise<Page<TableSummary>> {
    return this.call('GET', apiPath`/v1/solutions/${solution}/tables`, { query: { limit: 1000 } });
  }

  putTable(solution: string, table: string, { body, contentType }: Upload): Promise<TableUpload> {
    const headers = { 'content-type': contentType };
    return this.call('PUT', apiPath`/v1/solutions/${solution}/tables/${table}`, { headers, body });
  }

  async sendEvents(solution: string, stream: string, upload: Upload, options: SendOptions = {}): Promise<SendAnswer> {
    const { idempotencyKey, backfill, part } = options;
    const answer = await this.succeed('POST', apiPath`/v1/solutions/${solution}/streams/${stream}/events`, {
      query: { backfill, part: part && JSON.stringify(part) },
      headers: {
        'content-type': upload.contentType,
        ...(idempotencyKey === undefined ? {} : { [IDEMPOTENCY_HEADERS.key]: idempotencyKey }),
      },
      body: upload.body,
    });
    const replayed = answer.headers[IDEMPOTENCY_HEADERS.replayed] === 'true';
    return { ...((await this.readJson(answer)) as IngestAnswer), replayed };
  }

  fileReading(solution: string, stream: string): Promise<FileReading> {
    return this.call('GET', apiPath`/v1/solutions/${solution}/streams/${stream}/files/reading`);
  }

  lookUpFile(solution: string, stream: string, lookup: FileLookup): Promise<FileMatches> {
    return this.call('POST', apiPath`/v1/solutions/${solution}/streams/${stream}/files/lookup`, { json: lookup });
  }

  /** Answers once the sessions that it held are released, however long that takes. */
  endBackfill(solution: string, id: string): Promise<Affected> {
    return this.call('POST', apiPath`/v1/solutions/${solution}/backfills/${id}/end`, { timeoutMs: 0 });
  }

  aggregators(solution: string): Promise<Page<AggregatorSummary>> {
    return this.call('GET', apiPath`/v1/solutions/${solution}/aggregators`);
  }

  sessions(solution: string, stream: string, aggregator: string, query: SessionQuery = {}): Promise<SessionPage> {
    const path = apiPath`/v1/solutions/${solution}/streams/${stream}/functions/${aggregator}/sessions`;
    return this.call('GET', path, { query });
  }

  actOnSessions(solution: string, action: SessionAction, request: SessionActionRequest): Promise<Affected> {
    return this.call('POST', apiPath`/v1/solutions/${solution}/sessions/${action}`, { json: request, timeoutMs: 0 });
  }

  results(solution: string, stream: string, query: ResultQuery = {}): Promise<ResultPage> {
    return this.call('GET', apiPath`/v1/solutions/${solution}/streams/${stream}/results`, { query });
  }

  revisions(
    solution: string,
    stream: string,
    key: string,
    query: { limit?: number; cursor?: string | undefined } = {}
  ): Promise<Page<ResultRevision>> {
    return this.call('GET', apiPath`/v1/solutions/${solution}/streams/${stream}/results/${key}/revisions`, { query });
  }

  /** All the results that match, as a file. `openSessions` is null if the engine cannot tell. */
  async exportResults(
    solution: string,
    stream: string,
    query: ResultQuery & { format: string }
  ): Promise<Readable & { openSessions: number | null }> {
    const path = apiPath`/v1/solutions/${solution}/streams/${stream}/results/export`;
    const { body, headers } = await this.succeed('GET', path, { query });
    const open = headers[EXPORT_HEADERS.openSessions];
    return Object.assign(body, { openSessions: open === undefined ? null : Number(open) });
  }

  /** All the kept events that match, as a file. A search of many may find none for a long time. */
  async exportEvents(solution: string, query: KeptSelection & { format: string }): Promise<Readable> {
    return (await this.succeed('GET', apiPath`/v1/solutions/${solution}/events/export`, { query, timeoutMs: 0 })).body;
  }

  async backup(): Promise<Readable> {
    return (await this.succeed('GET', '/v1/backup', { timeoutMs: 0 })).body;
  }

  private async succeed(method: string, path: string, options: CallOptions): Promise<RawAnswer> {
    const { query = {}, json, onBytes, ...request } = options;
    if (json !== undefined) {
      request.headers = { ...request.headers, 'content-type': 'application/json' };
      request.body = stringifyJson(json as Value);
    }
    const answer = await this.request({ ...request, method, path: path + queryString(query) });
    if (answer.status < 300) {
      return answer;
    }
    const problem = problemSchema.safeParse(await this.readJson(answer, onBytes));
    if (!problem.success) {
      throw new Problem(502, `The engine at ${this.place} answered with status ${answer.status} and no reason`);
    }
    const { type, title, status, detail, ...extensions } = problem.data;
    throw new Problem(answer.status, detail, extensions);
  }

  private async readJson({ body }: RawAnswer, onBytes?: CallOptions['onBytes']): Promise<unknown> {
    const chunks: Buffer[] = [];
    let bytes = 0;
    try {
      for await (const chunk of body as AsyncIterable<Buffer>) {
        bytes += chunk.length;
        if (bytes > MAX_ANSWER_BYTES) {
          throw new Problem(502, `The answer from ${this.place} is larger than ${MAX_ANSWER_BYTES / 2 ** 20} MiB`);
        }
        onBytes?.(chunk.length);
        chunks.push(chunk);
      }
    } catch (error) {
      throw error instanceof Problem ? error : this.explain(error);
    }
    try {
      return bytes === 0 ? undefined : parseJson(Buffer.concat(chunks).toString());
    } catch {
      throw new Problem(502, `The answer from ${this.place} is not JSON`);
    }
  }
}
