import { Menu } from '@grafana/ui';
import type { ReactElement } from 'react';

import { type Part, partsOf } from '../definition/edits';

import type { Workbench } from './workbench';

interface Props {
  workbench: Workbench;
  part: Part;
  /** What removing it means from then on. What it deletes is in the plan. */
  effect: string;
}

export function PartMenuItems({ workbench: { revision, move, remove }, part, effect }: Props): ReactElement {
  return (
    <>
      {partsOf(revision.source, part.list).length > 1 && (
        <Menu.Item label="Reorder" icon="arrows-h" onClick={() => move(part)} />
      )}
      <Menu.Item label="Remove" icon="trash-alt" destructive onClick={() => remove(part, effect)} />
    </>
  );
}
