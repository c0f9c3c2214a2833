import { css } from '@emotion/css';
import { Drawer, Field, Stack, Text, TextArea, useStyles2 } from '@grafana/ui';
import { type ReactElement, useId, useState } from 'react';

import type { RejectedEvent } from '../../../engine/model/api/events';
import { ActionButton } from '../../components/ActionButton';
import { useDraft } from '../../components/drafts/useDraft';
import { ErrorAlert } from '../../components/ErrorAlert';
import { Facts } from '../../components/Facts';
import { JsonView } from '../../components/JsonView';
import { Timestamp } from '../../components/Time';
import { parseObject, stringifyJson } from '../../data/json';
import { useResend } from '../../data/rejected';
import { useHasRole } from '../../data/status';

interface Props {
  solution: string;
  stream: string;
  rejected: RejectedEvent;
  onClose: () => void;
}

export function RejectedDrawer(props: Props): ReactElement {
  const { solution, stream, rejected, onClose } = props;
  const resend = useResend(solution, stream);
  const canAct = useHasRole('Editor');
  const original = typeof rejected.event === 'string' ? rejected.event : stringifyJson(rejected.event, 2);
  const [text, setText] = useState(original);
  const draft = useDraft(text !== original, { action: resend });
  return (
    <Drawer title="Rejected event" subtitle={stream} size="md" onClose={() => draft.leave(onClose)}>
      <Stack direction="column" gap={3}>
        <Facts
          facts={{
            Rejected: <Timestamp time={rejected.rejectedAt} />,
            By: rejected.function ?? 'The stream',
            Reason: rejected.reason,
          }}
        />
        {canAct ? (
          <MendForm {...props} {...{ resend, text }} onType={setText} />
        ) : (
          <JsonView label="The event as JSON" value={rejected.event} />
        )}
        {rejected.reached !== undefined && (
          <Stack direction="column" gap={1}>
            <Text weight="medium">After the maps and lookups that it passed</Text>
            <JsonView label="The event as it was rejected" value={rejected.reached} />
          </Stack>
        )}
      </Stack>
      {draft.question}
    </Drawer>
  );
}

interface MendProps extends Props {
  resend: ReturnType<typeof useResend>;
  text: string;
  onType: (text: string) => void;
}

function MendForm({ rejected: { id }, resend, text, onType, onClose }: MendProps): ReactElement {
  const inputId = useId();
  const code = useStyles2(({ typography }) => css({ fontFamily: typography.fontFamilyMonospace }));
  const mended = parseObject(text);

  return (
    <>
      <Field
        label="Event"
        description="As it was sent, or as an aggregator or an unnest gave it. What you re-send takes its place: it passes the functions from there on, with the time and id that you type."
        invalid={!mended}
        error="Enter one JSON object."
        noMargin
      >
        <TextArea
          id={inputId}
          className={code}
          rows={18}
          spellCheck={false}
          readOnly={resend.isPending}
          value={text}
          onChange={(change) => onType(change.currentTarget.value)}
        />
      </Field>
      <ErrorAlert title="Could not re-send the event" error={resend.error} />
      <div>
        <ActionButton
          icon="repeat"
          disabled={!mended}
          action={resend}
          onClick={() => resend.mutate({ ids: [id], event: mended }, { onSuccess: onClose })}
        >
          Re-send
        </ActionButton>
      </div>
    </>
  );
}
