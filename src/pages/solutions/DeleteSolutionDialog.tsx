import type { ReactElement } from 'react';

import { BlockingSessions } from '../../components/BlockingSessions';
import { RemovalDialog } from '../../components/RemovalDialog';
import { useDeleteSolution } from '../../data/solutions';

export function DeleteSolutionDialog({ name, onClose }: { name: string; onClose: () => void }): ReactElement {
  const deletion = useDeleteSolution();
  return (
    <RemovalDialog
      title="Delete solution"
      removal={deletion}
      subject={name}
      failure="The solution was not deleted"
      remedy={<BlockingSessions solution={name} aggregators={deletion.error?.aggregators ?? []} />}
      onClose={onClose}
    >
      <strong>{name}</strong> is deleted with all that it holds: results, also those that an output has not delivered,
      rejected events, seen ids, leaves, history, reference tables, earlier definitions and activity. It takes an Admin
      if it has a script, a connector or a merge.
    </RemovalDialog>
  );
}
