import { Alert, Button, Stack } from '@grafana/ui';
import { applyPatch, structuredPatch } from 'diff';
import type { ReactElement } from 'react';

import type { SolutionText } from '../../../../engine/model/api/solutions';

import { ChangeView } from './ChangeView';

interface Props {
  /** The text that the draft began from. */
  base: string;
  mine: string;
  theirs: SolutionText;
  /** Goes on from their revision, with this text. */
  onSettle: (text: string) => void;
}

/** False if the changes overlap. A patch can fit a look-alike of its place, so both ways round must agree. */
function mergedText(base: string, mine: string, theirs: string): string | false {
  const carry = (changed: string, onto: string): string | false =>
    applyPatch(onto, structuredPatch('', '', base, changed, '', '', { context: 2 }));
  const merged = carry(theirs, mine);
  return merged === carry(mine, theirs) && merged;
}

/** Another person saved while a draft was open. Nothing is saved from here, so the outcome can be read first. */
export function Conflict({ base, mine, theirs, onSettle }: Props): ReactElement {
  const merged = mergedText(base, mine, theirs.yaml);
  return (
    <div>
      <Alert severity="warning" title={`${theirs.updatedBy} saved a change while you were editing`} bottomSpacing={0}>
        <Stack direction="column">
          <ChangeView label="Their change" before={base} after={theirs.yaml} />
          <div>
            Your draft is below, and is not saved.
            {merged === false && ' Their change touches the lines of yours, so copy into it what should stay.'}
          </div>
          <Stack wrap="wrap">
            {merged !== false && (
              <Button size="sm" onClick={() => onSettle(merged)}>
                Add their change to my draft
              </Button>
            )}
            <Button size="sm" variant="secondary" onClick={() => onSettle(mine)}>
              Drop their change
            </Button>
          </Stack>
        </Stack>
      </Alert>
    </div>
  );
}
