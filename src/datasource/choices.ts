import { CoreApp, type DataFrame, getDefaultTimeRange, type TimeRange } from '@grafana/data';
import { lastValueFrom } from 'rxjs';

import type { ChoicesQuery } from '../../engine/model/query/choices';

import type { DataSource, WeirQuery } from './types';

export type Question = Omit<ChoicesQuery, 'queryType' | 'draft'> & { draft: object };

export interface Choices {
  entries: Array<{ value: string; text: string }>;
  /** Such as that the list is cut. */
  notices: string[];
  error: string | undefined;
}

/** Asks the engine what a setting can be. The entries of several questions come as one list. */
export async function askChoices(
  dataSource: DataSource,
  questions: readonly Question[],
  range: TimeRange = getDefaultTimeRange()
): Promise<Choices> {
  const targets = questions.map((question, index) => ({ refId: `C${index}`, queryType: 'choices', ...question }));
  const { data, errors, error } = await lastValueFrom(
    dataSource.query({
      app: CoreApp.Unknown,
      requestId: '',
      range,
      timezone: 'utc',
      interval: '',
      intervalMs: 0,
      startTime: Date.now(),
      scopedVars: {},
      targets: targets as unknown as WeirQuery[],
    })
  );
  const frames: DataFrame[] = data;
  return {
    entries: [...new Map(frames.flatMap(entriesOf))].map(([value, text]) => ({ value, text })),
    notices: frames.flatMap(({ meta }) => meta?.notices ?? []).map(({ text }) => text),
    error: (errors?.[0] ?? error)?.message,
  };
}

function entriesOf({ fields }: DataFrame): Array<[value: string, text: string]> {
  const column = (name: string): string[] => fields.find((field) => field.name === name)?.values ?? [];
  const texts = column('text');
  return column('value').map((value, index) => [value, texts[index] ?? value]);
}
