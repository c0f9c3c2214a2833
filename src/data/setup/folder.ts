import { FOLDER_TITLE } from '../../alerting/rule';
import type { Action } from '../Action';
import { requestGrafana } from '../request';

import { createOnce } from './createOnce';

/** Unlike `/api/folders`, the search also finds one that was moved into another. */
const ALL_FOLDERS = '/api/search?type=dash-folder&limit=5000';

interface Folder {
  uid: string;
  title: string;
  /** Its parent's. */
  folderUid?: string;
}

const OWN: Folder = { uid: 'weir-folder', title: FOLDER_TITLE };

/** The uid of Weir's folder. Provisioning knows it only by its title, and a user may have changed that. */
export async function ensureFolder(action: Action): Promise<string> {
  const { uid } = await createOnce(action, {
    async find() {
      const folders = await requestGrafana<Folder[]>(ALL_FOLDERS);
      return (
        folders.find(({ uid }) => uid === OWN.uid) ??
        folders.find(({ title, folderUid }) => title === OWN.title && !folderUid)
      );
    },
    create: () => requestGrafana<Folder>('/api/folders', { method: 'POST', json: OWN }),
  });
  return uid;
}
