import { Box, Field, Input, LinkButton, RadioButtonList, Stack } from '@grafana/ui';
import { type ReactElement, type SyntheticEvent, useId, useState } from 'react';
import { useNavigate } from 'react-router';

import type { EditPlan } from '../../../../engine/model/api/edits';
import { nameSchema } from '../../../../engine/model/definition/common';
import { ActionButton } from '../../../components/ActionButton';
import { useDraft } from '../../../components/drafts/useDraft';
import { ErrorAlert } from '../../../components/ErrorAlert';
import { type Creation, useCreateSolution, useSolutions } from '../../../data/solutions';
import { isAwaited } from '../../../data/useAction';
import { href, paths } from '../../../navigation/paths';
import { readSource, rewrite } from '../definition/document';
import { freeName, partsOf, STREAMS } from '../definition/edits';
import { PlanView } from '../saving/PlanView';
import type { ImportedFile } from '../transfer/import';
import { ImportButton } from '../transfer/ImportButton';
import { ImportNotice } from '../transfer/ImportNotice';
import { keepSample } from '../trial/sample';
import { YamlEditor } from '../yaml/YamlEditor';

import { TEMPLATES } from './templates';

const EMPTY = 'my-solution';
const FROM_YAML = 'yaml';

const STARTS = [
  { value: EMPTY, label: 'Empty', description: 'Build it step by step from a file of your own events.' },
  ...Object.entries(TEMPLATES).map(([value, { label, about }]) => ({ value, label, description: about })),
  { value: FROM_YAML, label: 'YAML', description: 'Paste a definition, or import one with its tables.' },
];

export default function NewSolutionForm(): ReactElement {
  const id = useId();
  const [start, setStart] = useState(EMPTY);
  const [typed, setTyped] = useState<string>();
  const [yaml, setYaml] = useState('');
  const [imported, setImported] = useState<ImportedFile>();
  const taken = useSolutions().data?.map(({ name }) => name) ?? [];
  const navigate = useNavigate();

  const isYaml = start === FROM_YAML;
  const template = TEMPLATES[start];
  const create = useCreateSolution();
  const draft = useDraft(yaml !== '', { action: create });
  const plan = create.data;
  const openIfCreated = (warning: EditPlan | undefined, created: Creation): void => {
    if (warning) {
      return;
    }
    const [first] = partsOf(readSource(created.yaml) ?? {}, STREAMS);
    if (first && template) {
      keepSample(created.name, String(first.name), new File([template.sample], 'sample.csv'));
    }
    draft.release();
    navigate(paths.solution(created.name, 'streams'));
  };

  // After a lost answer the name may be taken by this very request. The next free one would make a second solution.
  const name = typed ?? create.variables?.name ?? freeName(start, taken);
  const fault = isYaml ? undefined : nameSchema.safeParse(name).error?.issues[0]?.message;
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    if (isYaml) {
      const tables = imported?.tables ?? [];
      // A text with no valid name goes under any, so that the engine says what is wrong and where.
      const written = nameSchema.safeParse(readSource(yaml)?.name).data ?? EMPTY;
      create.mutate(
        { name: written, yaml, tables, plansFirst: tables.length > 0 && !plan },
        { onSuccess: openIfCreated }
      );
    } else {
      const tables = Object.entries(template?.tables ?? {}).map(([table, rows]) => ({
        name: table,
        format: 'csv' as const,
        base64: btoa(rows),
      }));
      const named = rewrite(template?.yaml ?? 'name: empty\n', (source) => ({ ...source, name }));
      create.mutate({ name, yaml: named, tables, plansFirst: false }, { onSuccess: openIfCreated });
    }
  };
  const changeStart = (next: string): void => {
    setStart(next);
    create.reset();
  };
  const changeYaml = (text: string): void => {
    setYaml(text);
    create.reset();
  };
  const takeImport = (file: ImportedFile): void => {
    const take = (): void => {
      changeYaml(file.yaml);
      setImported(file);
    };
    return yaml === imported?.yaml ? take() : draft.leave(take);
  };

  return (
    <form onSubmit={submit}>
      <Stack direction="column" gap={2}>
        <Field label="Start from" noMargin>
          <RadioButtonList
            name="start"
            options={STARTS}
            value={start}
            disabled={create.isPending}
            onChange={changeStart}
          />
        </Field>
        {isYaml ? (
          <>
            <Box>
              <ImportButton disabled={create.isPending} onImport={takeImport} />
            </Box>
            <ImportNotice yaml={yaml} imported={imported} saved={[]} />
            <YamlEditor value={yaml} readOnly={create.isPending} refused={create.error?.errors} onChange={changeYaml} />
          </>
        ) : (
          <Field label="Name" invalid={Boolean(fault)} error={fault} noMargin>
            <Input
              id={id}
              width={40}
              value={name}
              readOnly={create.isPending}
              onChange={(event) => setTyped(event.currentTarget.value)}
            />
          </Field>
        )}
        {plan && <PlanView solution={create.variables.name} plan={plan} />}
        <ErrorAlert title="The solution was not created" error={create.error} />
        <Stack>
          <ActionButton type="submit" action={create} disabled={Boolean(fault) || (isYaml && yaml === '')}>
            {plan ? 'Create all the same' : 'Create'}
          </ActionButton>
          <LinkButton variant="secondary" fill="outline" href={href(paths.solutions)} disabled={isAwaited(create)}>
            Cancel
          </LinkButton>
        </Stack>
      </Stack>
      {draft.question}
    </form>
  );
}
