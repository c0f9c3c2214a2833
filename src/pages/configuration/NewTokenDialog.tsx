import { Alert, ClipboardButton, Field, Input, RadioButtonList } from '@grafana/ui';
import { type ReactElement, useId, useState } from 'react';

import type { Role } from '../../../engine/model/api/access';
import { Dialog } from '../../components/Dialog';
import { ErrorAlert } from '../../components/ErrorAlert';
import { useCreateToken } from '../../data/tokens';

const ROLES: Array<{ value: Role; label: string; description: string }> = [
  { value: 'Ingest', label: 'Ingest', description: 'Only sends events.' },
  { value: 'Viewer', label: 'Viewer', description: 'Only reads.' },
  { value: 'Editor', label: 'Editor', description: 'Reads, sends events, acts on sessions and edits definitions.' },
  { value: 'Admin', label: 'Admin', description: 'Also handles tokens, secrets and scripts.' },
];

export function NewTokenDialog({ onClose }: { onClose: () => void }): ReactElement {
  const id = useId();
  const [name, setName] = useState('');
  const [role, setRole] = useState<Role>('Ingest');
  const create = useCreateToken();

  if (create.data) {
    const { token } = create.data;
    return (
      <Dialog title="Token created" confirm="Done" onConfirm={onClose} onDismiss={onClose} cancellable={false}>
        <Alert severity="warning" bottomSpacing={0} title="Copy it now: it is not shown again" />
        <Field label="Token" noMargin>
          <Input
            id={`${id}-token`}
            readOnly
            autoFocus
            value={token}
            onFocus={(event) => event.currentTarget.select()}
            // A second Enter on Create would close the dialog, and lose the token.
            onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
            addonAfter={
              <ClipboardButton icon="copy" variant="secondary" getText={() => token}>
                Copy
              </ClipboardButton>
            }
          />
        </Field>
      </Dialog>
    );
  }
  return (
    <Dialog
      title="New token"
      confirm="Create"
      disabled={name.trim() === ''}
      action={create}
      onConfirm={() => create.mutate({ name: name.trim(), role })}
      onDismiss={onClose}
    >
      <Field label="Name" description="What will use it. The activity shows this name." noMargin>
        <Input
          id={`${id}-name`}
          maxLength={100}
          value={name}
          onChange={(event) => setName(event.currentTarget.value)}
        />
      </Field>
      <Field label="Role" noMargin>
        <RadioButtonList name={`${id}-role`} options={ROLES} value={role} onChange={setRole} />
      </Field>
      <ErrorAlert title="The token was not created" error={create.error} />
    </Dialog>
  );
}
