import { Alert } from '@grafana/ui';
import { type ReactElement, useMemo } from 'react';

import { readSource } from '../definition/document';
import { partsOf, STREAMS } from '../definition/edits';
import { listOf, valueAt } from '../definition/values';

import type { Imported } from './import';

const SHOWN_NAMES = 10;

interface Props {
  yaml: string;
  /** None for a text that was pasted. */
  imported: Imported | undefined;
  /** The tables that the solution has already. */
  saved: readonly string[];
}

function tablesReadBy(yaml: string): string[] {
  const functions = partsOf(readSource(yaml) ?? {}, STREAMS).flatMap((stream) => listOf(stream.functions));
  return [...new Set(functions.flatMap((each) => listOf(valueAt(each, 'lookup.table')).map(String)))];
}

function listed(names: readonly string[]): string {
  const more = names.length > SHOWN_NAMES ? [`${names.length - SHOWN_NAMES} more`] : [];
  return new Intl.ListFormat('en').format([...names.slice(0, SHOWN_NAMES), ...more]);
}

const theTables = (names: readonly string[]): string => `the ${names.length > 1 ? 'tables' : 'table'} ${listed(names)}`;

/** Says which tables came with a definition, and which it lacks. */
export function ImportNotice({ yaml, imported, saved }: Props): ReactElement | null {
  const { fileName, tables = [], unread = [], formerName } = imported ?? {};
  const brought = tables.map(({ name }) => name);
  const lacking = useMemo(() => tablesReadBy(yaml), [yaml]).filter((name) => !brought.includes(name));
  const kept = lacking.filter((name) => saved.includes(name));
  const absent = lacking.filter((name) => !saved.includes(name));
  if (!imported && absent.length === 0) {
    return null;
  }
  const lines = [
    brought.length > 0 && `It brings ${theTables(brought)}, to be saved in the same step.`,
    absent.length > 0 &&
      `It lacks ${theTables(absent)}. A lookup rejects every event until its table is uploaded, in the Streams tab.`,
    kept.length > 0 && `It lacks ${theTables(kept)}, so the rows that are saved here will be used.`,
    unread.length > 0 && `Left out: ${listed(unread)}. The tables of billing.yaml go in a folder billing beside it.`,
    formerName !== undefined && `It was named ${formerName}, and has taken this solution's name.`,
  ].filter((line) => line !== false);

  return (
    <div style={{ overflowWrap: 'anywhere' }}>
      <Alert
        severity={lacking.length + unread.length > 0 ? 'warning' : 'info'}
        title={imported ? `Read from ${fileName}` : 'The definition needs tables'}
        bottomSpacing={0}
      >
        {lines.length > 0 && lines.map((line) => <div key={line}>{line}</div>)}
      </Alert>
    </div>
  );
}
