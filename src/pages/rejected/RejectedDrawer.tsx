import { css } from '@emotion/css';
import { Drawer, Field, Stack, Text, TextArea, useStyles2 } from '@grafana/ui';
import { type ReactElement, useId, useState } from 'react';

import type { RejectedEvent } from '../../../engine/model/api/events';
import { ActionButton } from '../../components/ActionButton';
import { ErrorAlert } from '../../components/ErrorAlert';
import { Facts } from '../../components/Facts';
import { JsonView } from '../../components/JsonView';
import { Timestamp } from '../../components/Time';
import { parseObject, stringifyJson } from '../../data/json';
import { useResend } from '../../data/rejected';
import { useHasRole } from '../../data/status';
import { isAwaited } from '../../data/useAction';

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
  return (
    <Drawer title="Rejected event" subtitle={stream} size="md" onClose={() => isAwaited(resend) || onClose()}>
      <Stack direction="column" gap={3}>
        <Facts
          facts={{
            Rejected: <Timestamp time={rejected.rejectedAt} />,
            By: rejected.function ?? 'The stream',
            Reason: rejected.reason,
          }}
        />
        {canAct ? (
          <MendForm {...props} resend={resend} />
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
    </Drawer>
  );
}

function MendForm({
  rejected: { id, event },
  resend,
  onClose,
}: Props & { resend: ReturnType<typeof useResend> }): ReactElement {
  const inputId = useId();
  const code = useStyles2(({ typography }) => css({ fontFamily: typography.fontFamilyMonospace }));
  const [text, setText] = useState(() => (typeof event === 'string' ? event : stringifyJson(event, 2)));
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
          value={text}
          onChange={(change) => setText(change.currentTarget.value)}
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
