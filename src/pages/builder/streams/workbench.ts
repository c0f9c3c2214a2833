import type { ReactElement } from 'react';

import type { Subject } from '../drawers/subjects';
import type { Part } from '../definition/edits';
import type { Revision } from '../definition/revision';

export type Overlay = (onClose: () => void) => ReactElement;

/** What the parts of the Streams tab share. */
export interface Workbench {
  revision: Revision;
  canDefine: boolean;
  /** Shows a drawer or a dialog. It stays as it was opened while the tab is refreshed. */
  show: (overlay: Overlay) => void;
  edit: (subject: Subject) => void;
  move: (part: Part) => void;
  /** `effect` says what that means from then on. What it deletes is in the plan. */
  remove: (part: Part, effect: string) => void;
}
