import { Field, Input, Stack, Text } from '@grafana/ui';
import { type ReactElement, useId, useState } from 'react';

import type { EncodedTable } from '../../../../engine/model/api/edits';
import { nameSchema } from '../../../../engine/model/definition/common';
import { ActionButton } from '../../../components/ActionButton';
import { ErrorAlert } from '../../../components/ErrorAlert';
import { FileButton } from '../../../components/FileButton';
import { Loaded } from '../../../components/Loaded';
import { fieldColumns } from '../../../components/table/fieldColumns';
import { Pager } from '../../../components/table/Pager';
import { Table } from '../../../components/table/Table';
import { DATA_FILES, readTableFile } from '../../../data/files';
import { useTableRows, useTables } from '../../../data/tables';
import { useAction } from '../../../data/useAction';
import { shorten } from '../../../format/values';
import { changeTableFile, findPart, partsOf, pathOf, TABLES } from '../definition/edits';
import { type Revision, useCanDefine } from '../definition/revision';
import type { Settings } from '../definition/values';
import { closeForm, type Form, isSameDraft, openForm } from '../forms/form';
import { FormView } from '../forms/FormView';
import { FILE_SECTION } from '../parts/file';
import { PlanReview } from '../saving/PlanReview';
import { useEdit } from '../saving/useEdit';

import { FormDrawer } from './FormDrawer';

const FORM: Form = [
  { ...FILE_SECTION, help: `${FILE_SECTION.help} They apply to the file that you choose, and not to saved rows.` },
];

interface Props {
  /** The one that the drawer was opened on. */
  revision: Revision;
  /** None for a new table that has no name yet. */
  table?: string;
  onClose: () => void;
}

function nameFor({ name }: File): string {
  return (name.replace(/\.\w+(\.gz)?$/, '').match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join('-').normalize();
}

/** Saves a table's file and the settings that it is read with, in one commit. */
export function TableDrawer({ revision, table, onClose }: Props): ReactElement {
  const { name: solution, source } = revision;
  const id = useId();
  const readOnly = !useCanDefine(revision);
  const [typedName, setTypedName] = useState<string>();
  const [typedSettings, setTypedSettings] = useState<Settings>();
  const reading = useAction({ mutationFn: (chosen: File) => readTableFile(chosen) });
  const file = reading.variables;

  const name = table ?? typedName ?? (file ? nameFor(file) : '');
  const nameFault = name === '' ? undefined : nameSchema.safeParse(name).error?.issues[0]?.message;
  const tables = useTables(solution).data ?? [];
  const saved = tables.find((each) => each.name === name);

  const entry = findPart(source, { list: TABLES, name });
  const entries = partsOf(source, TABLES);
  const path = pathOf(source, TABLES, entry ? entries.findIndex((each) => each.name === name) : entries.length);
  const opened = openForm(FORM, { file: entry?.file });
  const draft = typedSettings ?? opened;
  const closed = closeForm(FORM, draft, path);
  const hasNewSettings = !isSameDraft(opened, draft);

  const upload: EncodedTable[] = reading.data ? [{ ...reading.data, name }] : [];
  const editing = useEdit(revision, onClose, upload);
  const { saving } = editing;
  const hasContent = file ? reading.isSuccess : table !== undefined && hasNewSettings;
  const isComplete = hasContent && name !== '' && !nameFault && closed.faults.length === 0;
  const andForgetOutcome =
    <Value,>(set: (value: Value) => void) =>
    (value: Value): void => {
      set(value);
      saving.reset();
    };

  return (
    <FormDrawer
      title={table === undefined ? 'New reference table' : `Reference table ${table}`}
      subtitle="A lookup function adds its fields to events. A new file replaces all its rows in one step, for events from then on. Recompute applies it to earlier ones."
      hasChanges={file !== undefined || Boolean(typedName) || hasNewSettings}
      action={saving}
      onClose={onClose}
      problem={
        <>
          <ErrorAlert title="The file cannot be used" error={reading.error} />
          <PlanReview solution={solution} saving={saving} />
          {editing.problem}
        </>
      }
      actions={
        !readOnly && (
          <ActionButton
            action={saving}
            disabled={!isComplete || saving.plan !== undefined}
            onClick={() => editing.save(changeTableFile(name, entry?.file, closed.part.file))}
          >
            Save
          </ActionButton>
        )
      }
    >
      {!readOnly && (
        <Stack alignItems="center">
          <FileButton accept={DATA_FILES} disabled={reading.isPending} onFile={andForgetOutcome(reading.mutate)}>
            Choose a file
          </FileButton>
          <Text color="secondary">
            {file ? shorten(file.name) : 'CSV, JSON, NDJSON, Parquet or xlsx, of at most 16 MiB.'}
          </Text>
        </Stack>
      )}
      {table === undefined && (
        <Field label="Name" invalid={Boolean(nameFault)} error={nameFault} noMargin>
          <Input id={id} value={name} onChange={(event) => andForgetOutcome(setTypedName)(event.currentTarget.value)} />
        </Field>
      )}
      <FormView
        // The settings of a name that has some start unfolded.
        key={path}
        {...{ draft, path, readOnly }}
        form={FORM}
        offers={{ fields: saved?.columns ?? [], streams: [], levels: [], tables }}
        faults={[...closed.faults, ...(saving.error?.errors ?? [])]}
        onChange={andForgetOutcome(setTypedSettings)}
      />
      {table !== undefined && saved && <Rows solution={solution} table={table} />}
    </FormDrawer>
  );
}

function Rows({ solution, table }: { solution: string; table: string }): ReactElement {
  const { query, paging } = useTableRows(solution, table);
  return (
    <Loaded query={query} what="rows">
      {({ items }) => (
        <Stack direction="column">
          <Table label="Rows" columns={fieldColumns(items, (row) => row)} rows={items} rowId={(_, at) => at} />
          <Pager paging={paging} />
        </Stack>
      )}
    </Loaded>
  );
}
