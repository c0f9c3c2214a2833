import { remoteSchema, type RemoteDefinition } from '../../model/definition/topology';
import { Rejection } from '../../values/errors';
import { groupText } from '../../values/grouping';
import type { Fields } from '../../values/value';

const REMOTE_FIELDS = ['name', 'url', 'secret', 'solution', 'topology'];

/** The back end that a result of `merge.stream` lists; nothing if it drops one. Throws a Rejection. */
export function remoteOf(data: Fields): RemoteDefinition | undefined {
  if (data.removed === true || data.removed === 'true') {
    return undefined;
  }
  const given = REMOTE_FIELDS.map((name) => [name, groupText(data[name], `"${name}"`) || undefined]);
  const { data: remote, error } = remoteSchema.safeParse(Object.fromEntries(given));
  if (remote?.url === undefined) {
    const [issue] = error?.issues ?? [];
    const reason = issue ? [...issue.path, issue.message].join(': ') : 'it needs "url" and "secret"';
    throw new Rejection(`the result lists no back end: ${reason}`);
  }
  return remote;
}
