import { type EditPlan, type Loss, describeBlock, describeLoss } from '../../model/api/edits';
import { Problem } from '../../model/api/problem';
import type { Hosted } from '../../partition/hosted';

const MAX_DESCRIBED = 10;

/** What the caller has agreed to. */
export interface Consent {
  flush: boolean;
  allows(loss: Loss): boolean;
}

function listOf(items: readonly string[]): string {
  const more = items.length > MAX_DESCRIBED ? [`and ${items.length - MAX_DESCRIBED} more`] : [];
  return [...items.slice(0, MAX_DESCRIBED), ...more].join('; ');
}

/** Throws a Problem that lists all that stands in the way, so that one answer is enough to decide by. */
export function refuseWithoutConsent(plan: EditPlan, { flush, allows }: Consent): void {
  const blocks = flush ? [] : plan.blockedBy;
  const losses = plan.loses.filter((loss) => !allows(loss));
  if (blocks.length + losses.length === 0) {
    return;
  }
  const sentences = [
    blocks.length > 0 && `${listOf(blocks.map(describeBlock))}. Flush or delete the sessions, or save with "flush".`,
    losses.length > 0 &&
      `This edit would lose ${listOf(losses.map(describeLoss))}. To go ahead all the same, save with "allowLoss".`,
    [...blocks, ...losses].some(({ cause }) => cause.includes('removed')) &&
      'If a part has been renamed as well as changed, give it "renamedFrom", and it keeps what it holds.',
  ];
  const aggregators = blocks.length > 0 ? blocks.map(({ cause, ...blocking }) => blocking) : undefined;
  throw new Problem(409, sentences.filter(Boolean).join(' '), { plan, aggregators });
}

export function refuseIfProvisioned({ record: { name, file } }: Hosted): void {
  if (file !== null) {
    throw new Problem(409, `The solution "${name}" is provisioned, and so read-only. Change the file ${file} instead.`);
  }
}

/** `expected` is the revision that the caller edited; null if the solution must be new. */
export function refuseIfOutdated(current: Hosted | undefined, name: string, expected: number | null | undefined): void {
  if (expected === undefined || expected === (current?.record.revision ?? null)) {
    return;
  }
  const change = current ? `has been changed by ${current.record.updatedBy}` : 'has been deleted';
  throw new Problem(
    412,
    expected === null ? `A solution "${name}" already exists` : `The solution "${name}" ${change} since you loaded it`
  );
}
