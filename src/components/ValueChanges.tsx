import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { Text, useStyles2 } from '@grafana/ui';
import type { ReactElement } from 'react';

import { stringifyJson } from '../data/json';

import { FieldValue } from './FieldValue';
import { Value } from './Value';

type Values = Record<string, unknown>;

interface Props {
  /** Null where there was no result, or will be none. */
  before: Values | null;
  after: Values | null;
}

/** Each value that differs, as "cost 990 → 1080". With one side missing, all the values of the other. */
export function ValueChanges({ before, after }: Props): ReactElement {
  const style = useStyles2(getStyle);
  const [old, next] = [new Map(Object.entries(before ?? {})), new Map(Object.entries(after ?? {}))];
  const names = [...new Set([...next.keys(), ...old.keys()])].filter(
    (name) => !before || !after || stringifyJson(old.get(name) ?? null) !== stringifyJson(next.get(name) ?? null)
  );
  if (names.length === 0) {
    return <Text color="secondary">The same values</Text>;
  }
  return (
    <ul className={style}>
      {names.map((name) => (
        <li key={name}>
          <Text color="secondary">
            <Value value={name} width={160} />
          </Text>{' '}
          {before && <FieldValue field={name} value={old.get(name)} width={160} />}
          {before && ' → '}
          <strong>{after ? <FieldValue field={name} value={next.get(name)} width={160} /> : 'none'}</strong>
        </li>
      ))}
    </ul>
  );
}

function getStyle({ typography }: GrafanaTheme2): string {
  return css({
    margin: 0,
    listStyle: 'none',
    whiteSpace: 'nowrap',
    strong: { fontWeight: typography.fontWeightMedium },
  });
}
