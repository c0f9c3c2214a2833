import { Field, Input } from '@grafana/ui';
import { type ReactElement, useId, useState } from 'react';

import type { SecretSummary } from '../../../engine/model/api/secrets';
import { Dialog } from '../../components/Dialog';
import { ErrorAlert } from '../../components/ErrorAlert';
import { FileButton } from '../../components/FileButton';
import { RemovalDialog } from '../../components/RemovalDialog';
import { useDeleteSecret, useSaveSecret } from '../../data/secrets';

interface Props {
  /** The one to replace; none for a new secret. */
  secret: SecretSummary | undefined;
  taken: readonly string[];
  onClose: () => void;
}

export function SecretDialog({ secret, taken, onClose }: Props): ReactElement {
  const id = useId();
  const [name, setName] = useState(secret?.name ?? '');
  const [value, setValue] = useState('');
  const [hostList, setHostList] = useState(secret?.hosts.join(', ') ?? '');
  const save = useSaveSecret();
  const hosts = hostList.split(/[\s,]+/).filter(Boolean);
  const isTaken = !secret && !save.isPending && taken.includes(name);

  return (
    <Dialog
      title={secret ? 'Replace secret' : 'New secret'}
      confirm="Save"
      disabled={name === '' || value === '' || hosts.length === 0 || isTaken}
      action={save}
      onConfirm={() => save.mutate({ name, value, hosts }, { onSuccess: onClose })}
      onDismiss={onClose}
    >
      <Field
        label="Name"
        disabled={secret !== undefined}
        invalid={isTaken}
        error="A secret has this name already."
        noMargin
      >
        <Input id={`${id}-name`} value={name} onChange={(event) => setName(event.currentTarget.value)} />
      </Field>
      <Field label="Value" description="It is never shown again." noMargin>
        <Input
          id={`${id}-value`}
          type="password"
          autoComplete="new-password"
          value={value}
          onChange={(event) => setValue(event.currentTarget.value)}
        />
      </Field>
      {/* A password field drops the line ends that a certificate needs. */}
      <div>
        <FileButton size="sm" accept="" onFile={(file) => file.text().then((text) => setValue(text.trim()))}>
          Read it from a file
        </FileButton>
      </div>
      <Field
        label="Hosts"
        description="The only places that it is sent to, as host:port, with commas between."
        noMargin
      >
        <Input
          id={`${id}-hosts`}
          placeholder="edge.example.com:7464"
          value={hostList}
          onChange={(event) => setHostList(event.currentTarget.value)}
        />
      </Field>
      <ErrorAlert title="The secret was not saved" error={save.error} />
    </Dialog>
  );
}

export function DeleteSecretDialog({ name, onClose }: { name: string; onClose: () => void }): ReactElement {
  const deletion = useDeleteSecret();
  return (
    <RemovalDialog
      title="Delete secret"
      removal={deletion}
      subject={name}
      failure="The secret was not deleted"
      onClose={onClose}
    >
      Whatever uses <strong>{name}</strong> fails from now on.
    </RemovalDialog>
  );
}
