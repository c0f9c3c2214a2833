import { Alert, Button, Stack } from '@grafana/ui';
import { type ReactElement, useMemo } from 'react';

import type { SolutionText } from '../../../../engine/model/api/solutions';
import { ActionButton } from '../../../components/ActionButton';

import { ChangeView } from './ChangeView';
import { errorsOf } from './errors';
import { conflictsIn } from './merge';

interface Props {
  /** The text that the draft began from. */
  base: string;
  theirs: SolutionText;
  /** The draft with their change. */
  merged: string;
  onMerge: () => void;
  onMergeAndSave: () => void;
  onDrop: () => void;
}

function obstacleTo(merged: string): string | undefined {
  if (conflictsIn(merged).length > 0) {
    return 'You both changed the same lines. Merging keeps both versions, for you to choose from.';
  }
  const [error] = errorsOf(merged);
  return error && `Together with your draft it is not valid: ${error.message}. Merge it, and mend line ${error.line}.`;
}

/** Someone saved while a draft was open. Their change is shown before anything is merged. */
export function TheirChange({ base, theirs, merged, onMerge, onMergeAndSave, onDrop }: Props): ReactElement {
  const obstacle = useMemo(() => obstacleTo(merged), [merged]);
  return (
    <div style={{ overflowWrap: 'anywhere' }}>
      <Alert severity="warning" title={`${theirs.updatedBy} saved a change while you were editing`} bottomSpacing={0}>
        <Stack direction="column">
          <ChangeView label="Their change" before={base} after={theirs.yaml} />
          <div>
            Your draft is below, and is not saved. {obstacle ?? 'Their change is on other lines, so both can stay.'}
          </div>
          <Stack wrap="wrap">
            {obstacle === undefined && (
              <ActionButton size="sm" action={undefined} onClick={onMergeAndSave}>
                Merge and save
              </ActionButton>
            )}
            <ActionButton size="sm" action={undefined} variant={obstacle ? 'primary' : 'secondary'} onClick={onMerge}>
              Merge into my draft
            </ActionButton>
            <Button size="sm" variant="secondary" onClick={onDrop}>
              Drop their change
            </Button>
          </Stack>
        </Stack>
      </Alert>
    </div>
  );
}
