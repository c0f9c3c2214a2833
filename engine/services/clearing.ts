import type { Activity } from '../model/api/activity';
import { Problem } from '../model/api/problem';
import type { Actor } from '../partition/context';
import type { Hosted } from '../partition/hosted';
import type { Runtime } from '../partition/runtime';
import type { Transaction } from '../partition/transaction';

import { type ActivityEntry, recordActivity } from './actions/activity';

/** The numbers above `after` and below `before`. */
interface NumberRange {
  after: number;
  before: number;
}

/** What is still to be taken off a list. */
export interface Remainder {
  /** A slice moves it on past what it has looked at. */
  range: NumberRange;
  isWanted(number: number): boolean;
  /** How many earlier slices took. */
  done: number;
}

interface Clearing {
  action: Activity['action'];
  solution: string;
  /** The last number in the list when it is asked for. What joins the list later is not reached. */
  end: number;
  /** By default all. */
  ids: readonly number[] | undefined;
  /** The message if none of `ids` is in the list. */
  noneFound: string;
  /** Takes the next slice off the list. `subject` is what the list is called now. */
  takeSlice(
    transaction: Transaction,
    hosted: Hosted,
    remainder: Remainder
  ): Promise<{ count: number; subject: string }>;
  /** What else the activity says, once all is taken. */
  details?(): Pick<ActivityEntry, 'mended'>;
}

/** Takes items off a numbered list, with a commit for each slice, and notes that in the activity. Returns how many. */
export async function clearList(runtime: Runtime, actor: Actor, clearing: Clearing): Promise<number> {
  const { action, solution, end, ids, noneFound, takeSlice } = clearing;
  const wanted = ids && new Set(ids);
  const range = { after: ids ? Math.min(...ids) - 1 : 0, before: Math.min(end, ids ? Math.max(...ids) : end) + 1 };
  const isWanted = (number: number): boolean => number <= end && (wanted?.has(number) ?? true);
  const remainder = { range, isWanted, done: 0 };

  const slice = async (transaction: Transaction): Promise<void> => {
    const hosted = transaction.state.hosted(actor.org, solution);
    const { count, subject } = await takeSlice(transaction, hosted, remainder);
    remainder.done += count;
    if (range.after >= range.before && remainder.done > 0) {
      recordActivity(transaction, hosted, {
        action,
        actor: actor.name,
        subject,
        count: remainder.done,
        ...clearing.details?.(),
      });
    }
  };
  do {
    await runtime.run(slice, { scope: { org: actor.org, solution }, alone: true });
  } while (range.after < range.before);

  if (ids && remainder.done === 0) {
    throw new Problem(404, noneFound);
  }
  return remainder.done;
}
