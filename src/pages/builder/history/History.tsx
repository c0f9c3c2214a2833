import { type ReactElement, useState } from 'react';

import type { SolutionText } from '../../../../engine/model/api/solutions';

import { HistoryDrawer } from './HistoryDrawer';
import { RevisionDialog } from './RevisionDialog';

/** The list of earlier definitions, or the one that was chosen from it. */
export function History({ solution, onClose }: { solution: SolutionText; onClose: () => void }): ReactElement {
  const [revision, setRevision] = useState<number>();
  return revision === undefined ? (
    <HistoryDrawer solution={solution} onChoose={setRevision} onClose={onClose} />
  ) : (
    <RevisionDialog {...{ solution, revision }} onRolledBack={onClose} onDismiss={() => setRevision(undefined)} />
  );
}
