import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { Button, FieldValidationMessage, IconButton, Stack, useStyles2 } from '@grafana/ui';
import type { ReactElement } from 'react';

import { isObject } from '../../../data/json';
import { listOf, type Settings, settingsOf } from '../definition/values';

import { faultsBySetting } from './faults';
import { closeSettings, type ControlProps, type Fault, faultsWithin, openSettings, type Setting } from './form';
import { SettingsView } from './FormView';

interface Rows extends Pick<Setting, 'key' | 'label' | 'required' | 'when' | 'help'> {
  /** What a row is, such as "level". */
  noun: string;
  settings: readonly Setting[];
  fresh?: Settings;
  /** Offers to move a row up. */
  ordered?: boolean;
  /** A row holds data, which follows it to a new name. */
  renamable?: boolean;
  /** From an item as it is written to a row, and back, where that is not an object of its settings. */
  toRow?: (item: unknown) => Settings;
  toItem?: (row: Settings) => unknown;
}

type RowPath = (path: string, row: Settings, index: number) => string;

function rowsOf(draft: unknown): Settings[] {
  return listOf(draft).map(settingsOf);
}

/** Where a row's draft remembers the name that it is saved under, and those of the rows beside it. */
const SAVED = 'saved as';

function openRows({ settings, renamable }: Rows, written: readonly Settings[]): Settings[] {
  const names = written.map(({ name }) => name);
  return written.map((row) => ({
    ...openSettings(settings, row),
    ...(renamable && { [SAVED]: { name: row.name, names } }),
  }));
}

/** For a part that is not saved yet, whose rows have no names to be renamed from. */
export function asUnsaved(draft: Settings): Settings {
  const fresh = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(fresh) : isObject(value) ? asUnsaved(value) : value;
  return Object.fromEntries(
    Object.entries(draft).flatMap(([key, value]) => (key === SAVED ? [] : [[key, fresh(value)]]))
  );
}

/** A renamed row gets `renamedFrom`. */
function closeRow({ noun, settings }: Rows, row: Settings, name: unknown, path: string, faults: Fault[]): Settings {
  const { [SAVED]: saved, ...closed } = closeSettings(settings, row, path, faults);
  const { name: savedName = name, names } = settingsOf(saved);
  if (savedName === name) {
    return closed;
  }
  // The engine would take it for that other row, and give it that row's data.
  if (listOf(names).includes(name)) {
    faults.push({
      path: `${path}.name`,
      message: `Another ${noun} is saved as "${name}": rename or remove that in a save of its own`,
    });
  }
  return { ...closed, renamedFrom: savedName };
}

/** A list of items that each have the same settings. */
export function listSetting(rows: Rows): Setting {
  const { toRow = settingsOf, toItem = (row) => row } = rows;
  const rowPath: RowPath = (path, _, index) => `${path}[${index}]`;
  return {
    ...rowsSetting(rows, rowPath),
    open: (value) => value && openRows(rows, listOf(value).map(toRow)),
    close: (draft, path, faults) =>
      draft && rowsOf(draft).map((row, at) => toItem(closeRow(rows, row, row.name, rowPath(path, row, at), faults))),
  };
}

/** An object whose keys the user names. A row's `name` is its key; `suggest` gives that of a row without one. */
export function namedSetting(rows: Rows & { suggest?: (row: Settings) => string }): Setting {
  const { toRow = settingsOf, toItem = (row) => row, suggest } = rows;
  const nameOf = (row: Settings): string => String(row.name ?? suggest?.(row) ?? '');
  const rowPath: RowPath = (path, row) => `${path}.${nameOf(row)}`;
  return {
    ...rowsSetting(rows, rowPath),
    open: (value) =>
      value &&
      openRows(
        rows,
        Object.entries(settingsOf(value)).map(([name, item]) => ({ name, ...toRow(item) }))
      ),
    close(draft, path, faults) {
      const items = new Map<string, unknown>();
      rowsOf(draft).forEach((row, at) => {
        const { name: _, ...rest } = closeRow(rows, row, nameOf(row), rowPath(path, row, at), faults);
        if (items.has(nameOf(row))) {
          faults.push({ path: `${rowPath(path, row, at)}.name`, message: `"${nameOf(row)}" is used twice` });
        }
        items.set(nameOf(row), toItem(rest));
      });
      return draft && Object.fromEntries(items);
    },
  };
}

function rowsSetting(rows: Rows, rowPath: RowPath): Setting {
  const { key, label, required, when, help } = rows;
  const Control = (props: ControlProps): ReactElement => <RowList {...props} rows={rows} rowPath={rowPath} />;
  return { key, label, required, when, help, layout: 'group', Control };
}

function RowList(props: ControlProps & { rows: Rows; rowPath: RowPath }): ReactElement {
  const styles = useStyles2(getStyles);
  const { id, label, path, value, offers, faults, readOnly, rowPath } = props;
  const { noun, settings, fresh = {}, ordered } = props.rows;
  const rows = rowsOf(value);
  const change = (next: Settings[]): void => props.onChange(next.length > 0 ? next : undefined);
  /** The first fault within `at` that nothing inside it shows. */
  const faultAt = (at: string, inner: readonly Fault[]): ReactElement | undefined => {
    const fault = faultsWithin(faults, at).find((found) => !inner.includes(found));
    return (
      fault && (
        <div data-at-fault>
          <FieldValidationMessage>{fault.message}</FieldValidationMessage>
        </div>
      )
    );
  };
  const faultOfRow = (row: Settings, at: string): ReactElement | undefined =>
    faultAt(
      at,
      faultsBySetting(settings, row, at, faults).flatMap(({ own }) => own)
    );
  const remove = (index: number): void => {
    change(rows.toSpliced(index, 1));
    document.getElementById(id)?.focus();
  };

  return (
    <Stack direction="column" alignItems="flex-start" role="group" aria-label={label}>
      {rows.map((row, index) => (
        <div key={index} role="group" aria-label={`${noun} ${index + 1}`} className={styles.row}>
          <div className={styles.settings}>
            <SettingsView
              {...{ offers, faults, readOnly, settings }}
              compact
              draft={row}
              path={rowPath(path, row, index)}
              onChange={(next) => change(rows.with(index, next))}
            />
            {faultOfRow(row, rowPath(path, row, index))}
          </div>
          {!readOnly && (
            <Stack direction="column">
              <IconButton name="trash-alt" tooltip={`Remove ${noun} ${index + 1}`} onClick={() => remove(index)} />
              {ordered && index > 0 && (
                <IconButton
                  name="arrow-up"
                  tooltip={`Move ${noun} ${index + 1} up`}
                  onClick={() => change(rows.toSpliced(index, 1).toSpliced(index - 1, 0, row))}
                />
              )}
            </Stack>
          )}
        </div>
      ))}
      {faultAt(
        path,
        rows.flatMap((row, index) => faultsWithin(faults, rowPath(path, row, index)))
      )}
      {!readOnly && (
        <Button id={id} size="sm" variant="secondary" icon="plus" onClick={() => change([...rows, fresh])}>
          Add {noun}
        </Button>
      )}
    </Stack>
  );
}

function getStyles({ colors, spacing, shape }: GrafanaTheme2): Record<'row' | 'settings', string> {
  return {
    row: css({
      display: 'flex',
      gap: spacing(1),
      width: '100%',
      padding: spacing(1, 0.5, 1.5, 1.5),
      background: colors.background.secondary,
      borderRadius: shape.radius.default,
    }),
    settings: css({ flex: 1, minWidth: 0 }),
  };
}
