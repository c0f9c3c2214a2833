import type { SecretRecord } from '../../partition/records';
import type { Keys } from '../../partition/secret-keys';
import { decode, encode, isIntact } from '../../store/encoding';
import type { Change, Migration } from '../../store/migration';
import { parseJson, stringifyJson } from '../../values/json';

import type { Written } from './replace-urls';
import { secretBinding } from './secrets';
import { type UrlOwner, sealUrls } from './urls';

type PlainSolution = UrlOwner & Written & { uid: string };
type PlainSecret = Omit<SecretRecord, 'sealed'> & { value: string };
/** In a cluster's home it is a text that only says which partitions hold the sessions. */
type TrashBlock = [owner: string, record: string, sessions: unknown] | string;

/** A damaged block does not keep a store from opening: it is reported when it is read. */
export function changing<Content>(change: (content: Content) => Content): Change {
  return (content) => (isIntact(content) ? encode(change(decode<Content>(content))) : undefined);
}

/** Format 1 has secrets and webhooks' URLs in the clear. The names of its ledgers are spelt out, as today's may change. */
export function sealFormat1(keys: Keys): Migration {
  return async (rewriter) => {
    const urlsByUid = new Map<string, UrlOwner['sealedUrls']>();
    const sealSolution = (json: string): string => {
      const record = parseJson(json) as unknown as PlainSolution;
      const sealed = sealUrls(keys, { ...record, sealedUrls: urlsByUid.get(record.uid) }, record);
      urlsByUid.set(record.uid, sealed.sealedUrls);
      return stringifyJson({ ...record, ...sealed });
    };
    const sealSecret = (json: string): string => {
      const { value, ...secret } = parseJson(json) as unknown as PlainSecret;
      return stringifyJson({ ...secret, sealed: keys.seal(value, secretBinding(secret)) });
    };
    const sealTrash = (block: TrashBlock): TrashBlock =>
      typeof block === 'string' ? block : [block[0], sealSolution(block[1]), block[2]];

    // The earlier revisions come first, so that the current record gets their URLs too.
    await rewriter.blocks('trash/', changing(sealTrash));
    await rewriter.blocks('revisions', changing(sealSolution));
    await rewriter.records('solution', changing(sealSolution));
    await rewriter.records('secret', changing(sealSecret));
  };
}
