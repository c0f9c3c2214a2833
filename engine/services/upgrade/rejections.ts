import type { StreamContext } from '../../exchange/context';
import type { Hosted } from '../../partition/hosted';
import { rejectedLedger } from '../../partition/ledgers';
import type { Runtime } from '../../partition/runtime';
import { scopeOf } from '../../partition/scope';
import type { RevisionId } from '../../results/revision';
import { saveResults } from '../../results/storage';
import { Dictionary } from '../../state/dictionary';
import { decode, encode, isIntact } from '../../store/encoding';
import { type SavedRejection, loadRejection } from '../../streams/rejected/saved-rejection';
import { saveTrail } from '../../streams/rejected/saved-trail';
import { upstreamAt } from '../../streams/revisions/pins';
import type { Stream } from '../../streams/stream';
import { stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';

import { type Findings, NO_GAPS } from './gaps';
import type { Gathering } from './gathering';
import { asFirstRevision, metaOf } from './old-results';
import { OldWhole } from './old-whole';

export interface Upgraded {
  gatherings: readonly Gathering[];
  findings: Findings;
}

/**
 * A rejected part that another branch has stored is in the whole, which the next revision brings here too. So it is listed
 * as that whole, and counts once whichever comes first. Any other becomes a result of its own.
 */
function converted(
  saved: SavedRejection,
  stream: Stream,
  { gatherings, findings }: Upgraded,
  context: StreamContext
): SavedRejection {
  const { event, item, functionId } = loadRejection(saved);
  const index = stream.steps.findIndex(({ id }) => id === functionId);
  const { hasMeta, revisable } = upstreamAt(stream, index < 0 ? stream.steps.length : index);
  const meta = hasMeta && typeof event !== 'string' ? metaOf(event) : undefined;
  if (!meta || meta.key !== undefined) {
    return saved;
  }
  const gathering = gatherings.find(({ stage }) => stage.address === revisable?.stateId);
  const gathered = item.part && gathering?.table.get(gathering.nameOf(item.part, meta));
  const gaps = findings[revisable?.stateId as string] ?? NO_GAPS;
  const old = gathering && gathered && OldWhole.of(gathering, gathered, gaps, new Dictionary(), context);
  const own = { ...saved, event: stringifyJson(asFirstRevision(event as Fields)) };
  if (!old?.ids.includes(meta.id)) {
    return own;
  }
  const whole = old.arrivingAt(stream, functionId);
  const [stateId, group, startMs, session, revision] = old.revision.id;
  // A whole that no longer comes here has outdated all its parts.
  const id: RevisionId = [stateId, group, startMs, session, whole ? revision : 0];
  const trail = saved.topology === null ? { trail: saveTrail({ revision: { id } }, event) } : {};
  if (!whole) {
    return { ...own, ...trail };
  }
  const data = { ...whole.data, meta: { ...(whole.data.meta as Fields), id: meta.id } };
  return {
    ...saved,
    ...trail,
    event: stringifyJson(data),
    part: saveResults([{ data: {}, time: 0n, part: whole.part }]),
  };
}

/** Gives the aggregators' results that wait in a stream's list their keys. It may be done twice. */
export async function convertRejections(
  runtime: Runtime,
  hosted: Hosted,
  stream: Stream,
  upgraded: Upgraded
): Promise<void> {
  const ledger = hosted.ledger(rejectedLedger(stream));
  for await (const block of runtime.context.store.blocks(ledger)) {
    const listed = isIntact(block.content) ? decode<Array<SavedRejection | null>>(block.content) : [];
    if (listed.some((saved) => saved?.event.includes('"firstEventAt"'))) {
      await runtime.run(
        (transaction) => {
          const context = transaction.streamContext(hosted);
          const content = encode(listed.map((saved) => saved && converted(saved, stream, upgraded, context)));
          transaction.write({ type: 'putBlock', ledger, ...block, content });
        },
        { scope: scopeOf(hosted), alone: true }
      );
    }
  }
}
