import { Button } from '@grafana/ui';
import { type ReactElement, useState } from 'react';

import type { EditPlan, EncodedTable } from '../../../../engine/model/api/edits';
import type { SolutionText } from '../../../../engine/model/api/solutions';
import { ErrorAlert } from '../../../components/ErrorAlert';
import { CONFLICT, type Saving, useSaving } from '../../../data/edits';
import { useSolution } from '../../../data/solutions';
import { rewrite } from '../definition/document';
import type { Edit } from '../definition/edits';
import { ChangeView } from '../yaml/ChangeView';

import { withFaults } from './faults';

export interface Editing {
  saving: Saving;
  save: (edit: Edit, shown?: EditPlan) => void;
  /** Why the last save failed, and the way on. */
  problem: ReactElement;
}

/** Saves one change of a definition, and `tables` with it. */
export function useEdit(solution: SolutionText, onSaved: () => void, tables?: EncodedTable[]): Editing {
  // The base stays while the solution is refreshed, so that nobody's save goes unseen.
  const [base, setBase] = useState(solution);
  const [misfit, setMisfit] = useState<Error | null>(null);
  const [lastEdit, setLastEdit] = useState<Edit>();
  const saving = useSaving(solution.name, onSaved);
  const theirs = useSolution(solution.name).data;
  const { error } = saving;

  const saveOn = ({ yaml, revision }: SolutionText, edit: Edit, shown?: EditPlan): void => {
    setLastEdit(() => edit);
    try {
      saving.save({ revision, yaml: rewrite(yaml, edit), tables }, shown);
      setMisfit(null);
    } catch (failure) {
      saving.reset();
      setMisfit(failure as Error);
    }
  };

  const problem = (): ReactElement => {
    if (error?.status === CONFLICT && theirs && theirs.revision !== base.revision && lastEdit) {
      const saveOnTheirs = (): void => {
        setBase(theirs);
        saveOn(theirs, lastEdit);
      };
      return (
        <ErrorAlert title="Someone else saved first" error={error}>
          <ChangeView label="Their change" before={base.yaml} after={theirs.yaml} />
          <div>Your change can be made on their version. Where you both changed a setting, yours counts.</div>
          <Button size="sm" onClick={saveOnTheirs}>
            Save on their version
          </Button>
        </ErrorAlert>
      );
    }
    return <ErrorAlert title="The change was not saved" error={misfit ?? (error && withFaults(error))} />;
  };

  return { saving, save: (edit, shown) => saveOn(base, edit, shown), problem: problem() };
}
