import { FOLDER_TITLE } from '../../alerting/rule';
import type { Action } from '../Action';
import { requestGrafana } from '../request';

import { createOnce } from './createOnce';

const URL = '/api/folders';

interface Folder {
  uid: string;
  title: string;
}

const OWN: Folder = { uid: 'weir-folder', title: FOLDER_TITLE };

/** The uid of Weir's folder. Provisioning knows it only by its title, and a user may have changed that. */
export async function ensureFolder(action: Action): Promise<string> {
  const { uid } = await createOnce(action, {
    async find() {
      const folders = await requestGrafana<Folder[]>(URL);
      return folders.find(({ uid }) => uid === OWN.uid) ?? folders.find(({ title }) => title === OWN.title);
    },
    create: () => requestGrafana<Folder>(URL, { method: 'POST', json: OWN }),
  });
  return uid;
}
