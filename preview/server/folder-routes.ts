import { randomUUID } from 'node:crypto';

import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';

import { Problem } from '../../engine/model/api/problem';

import { byOrg, requireRole } from './orgs';

const folderSchema = z.object({
  uid: z.string().default(randomUUID),
  title: z.string().min(1),
  parentUid: z.string().optional(),
});

type Folder = z.output<typeof folderSchema>;

export interface Folders {
  all(request: FastifyRequest): Folder[];
  /** Refuses a request that names a folder which does not exist. */
  named(request: FastifyRequest, uid: string): Folder;
}

export function addFolderRoutes(server: FastifyInstance): Folders {
  const foldersOf = byOrg(() => new Map<string, Folder>());

  server.post('/api/folders', async (request) => {
    requireRole(request, 'Editor');
    const folder = folderSchema.parse(request.body);
    if (foldersOf(request).has(folder.uid)) {
      throw new Problem(409, 'There is a folder with this uid already.');
    }
    foldersOf(request).set(folder.uid, folder);
    return folder;
  });

  return {
    all: (request) => [...foldersOf(request).values()],
    named(request, uid) {
      const folder = foldersOf(request).get(uid);
      if (!folder) {
        throw new Problem(400, 'The folder does not exist.');
      }
      return folder;
    },
  };
}
