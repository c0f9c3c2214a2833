import type { ReactElement, ReactNode } from 'react';

import type { EditPlan } from '../../../../engine/model/api/edits';
import { Dialog } from '../../../components/Dialog';
import { ErrorAlert } from '../../../components/ErrorAlert';
import { Loading } from '../../../components/Loaded';
import { type Change, CONFLICT, hasConsequences, type Saving, usePlan } from '../../../data/edits';

import { withFaults } from './faults';
import { confirmationOf, PlanView } from './PlanView';

interface Props {
  solution: string;
  title: string;
  /** Such as "remove". */
  verb: string;
  destructive?: boolean;
  change: Change;
  saving: Saving;
  /** Why the last save failed. */
  problem: ReactNode;
  children: ReactNode;
  onSave: (shown: EditPlan | undefined) => void;
  onDismiss: () => void;
}

/** Asks about a change that is known when the dialog opens, so that its plan can be shown from the start. */
export function PlanDialog(props: Props): ReactElement {
  const { solution, title, verb, destructive, change, saving, problem, children, onSave, onDismiss } = props;
  const preview = usePlan(solution, change);
  const plan = saving.plan ?? preview.data;
  // A conflict is left for the save to meet, which offers the way on.
  const refusal = preview.error?.status === CONFLICT || saving.error || saving.plan ? null : preview.error;
  return (
    <Dialog
      title={title}
      confirm={confirmationOf(plan, verb)}
      destructive={destructive || Boolean(plan?.loses.length)}
      disabled={preview.isPending}
      action={saving}
      onConfirm={() => onSave(plan)}
      onDismiss={onDismiss}
    >
      {children}
      {preview.isPending && <Loading what="the plan" />}
      {plan &&
        (hasConsequences(plan) ? (
          <PlanView solution={solution} plan={plan} />
        ) : (
          <div>No sessions, results or other data are lost.</div>
        ))}
      <ErrorAlert title="This cannot be done now" error={refusal && withFaults(refusal)} />
      {problem}
    </Dialog>
  );
}
