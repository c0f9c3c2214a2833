/** The messages of proto/pluginv2.proto, as they are decoded. */

export interface InstanceSettings {
  json: Buffer;
  secrets: Record<string, string>;
}

/** Who is asking, as Grafana vouches for it. Unlike a request's headers, a user cannot forge it. */
export interface PluginContext {
  orgId: number;
  user: { login: string; role: string } | null;
  app: InstanceSettings | null;
  dataSource: InstanceSettings | null;
}

export type WireHeaders = Record<string, { values: string[] }>;

export interface ResourceRequest {
  context: PluginContext;
  /** With no leading slash and no query. */
  path: string;
  method: string;
  /** The only place that holds the query. */
  url: string;
  headers: WireHeaders;
  body: Buffer;
}

/** Only the first reply's status and headers count; later ones add to the body. */
export interface ResourceReply {
  status?: number;
  headers?: WireHeaders;
  body?: Buffer;
}

export interface DataQuery {
  refId: string;
  maxDataPoints: number;
  intervalMs: number;
  range: { fromMs: number; toMs: number } | null;
  json: Buffer;
}

export interface DataRequest {
  context: PluginContext;
  queries: DataQuery[];
}

export interface DataAnswer {
  /** Grafana reads a missing status as 500. */
  status: number;
  /** One Arrow IPC file each. */
  frames: Uint8Array[];
  error?: string;
}

export interface DataReply {
  answers: Record<string, DataAnswer>;
}

export interface HealthRequest {
  context: PluginContext;
}

export interface HealthReply {
  status: 'OK' | 'ERROR' | 'UNKNOWN';
  message: string;
}
