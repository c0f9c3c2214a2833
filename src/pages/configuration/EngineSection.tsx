import { Alert, Stack } from '@grafana/ui';
import { type ReactElement, type SyntheticEvent, useState } from 'react';

import { ActionButton } from '../../components/ActionButton';
import { useDraft } from '../../components/drafts/useDraft';
import { type EngineChoice, EngineFields, urlFault } from '../../components/EngineFields';
import { ErrorAlert } from '../../components/ErrorAlert';
import { Loaded } from '../../components/Loaded';
import { Section } from '../../components/Section';
import { type AppSettings, useAppSettings, useSaveAppSettings } from '../../data/settings';

const TOKEN =
  "An Admin token of this organisation; each user's Grafana role still limits them. Another host or port needs it again.";

const originOf = (url: string): string | undefined => (URL.canParse(url) ? new URL(url).origin : undefined);

export function EngineSection(): ReactElement {
  const query = useAppSettings();
  return (
    <Section
      title="Connection"
      description="Solutions and sessions stay on the engine that holds them; choosing another moves nothing."
    >
      <Loaded query={query} what="the settings">
        {(settings) => <EngineForm settings={settings} />}
      </Loaded>
    </Section>
  );
}

function EngineForm({ settings }: { settings: AppSettings }): ReactElement {
  const { enabled, pinned, jsonData, secureJsonFields } = settings;
  const saved: EngineChoice = { mode: jsonData?.mode ?? 'bundled', url: jsonData?.url ?? '', token: undefined };
  const [draft, setDraft] = useState<EngineChoice>();
  const save = useSaveAppSettings();
  const { mode, url, token } = draft ?? saved;

  // The backend sends a token only to the origin for which it was typed.
  const keepsToken = secureJsonFields?.token === true && token === undefined && originOf(url) === originOf(saved.url);
  const isExternal = mode === 'external';
  const isComplete = !isExternal || (urlFault(url) === undefined && (keepsToken || Boolean(token)));
  const hasChanges = mode !== saved.mode || (isExternal && (url !== saved.url || Boolean(token)));
  // The tabs of Grafana's page for a plugin share one path.
  const { question } = useDraft(hasChanges, { action: save, parameter: 'page' });

  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    save.mutate(
      {
        enabled,
        pinned,
        jsonData: { ...jsonData, mode, url: isExternal ? url : saved.url },
        secureJsonData: isExternal && token ? { token, tokenUrl: url } : undefined,
      },
      { onSuccess: () => setDraft(undefined) }
    );
  };

  return (
    <form onSubmit={submit}>
      {!enabled && <Alert severity="info" title="The app is not enabled in this organisation: use Enable, above." />}
      <EngineFields value={draft ?? saved} keepsToken={keepsToken} tokenDescription={TOKEN} onChange={setDraft} />
      <Stack direction="column" alignItems="flex-start">
        <ErrorAlert title="The settings were not saved" error={save.error} />
        <ActionButton type="submit" disabled={!draft || !isComplete} action={save}>
          Save and test
        </ActionButton>
      </Stack>
      {question}
    </form>
  );
}
