import type { DataSourceJsonData } from '@grafana/data';
import type { DataSourceWithBackend } from '@grafana/runtime';
import type { DataQuery } from '@grafana/schema';

import type { QuerySource } from '../../engine/model/query/query';

export type WeirQuery = DataQuery & QuerySource;

export interface WeirOptions extends DataSourceJsonData {
  mode?: 'bundled' | 'external';
  url?: string;
}

export interface WeirSecrets {
  token?: string;
  /** The URL for which the token was typed. The backend sends the token nowhere else. */
  tokenUrl?: string;
}

/** What the editors need of the data source, which itself holds them. */
export type DataSource = DataSourceWithBackend<WeirQuery, WeirOptions>;
