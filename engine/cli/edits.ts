import type { Command } from 'commander';

import {
  describeBlock,
  describeHolding,
  describeLoss,
  describeRename,
  describeTableChange,
  type EditOptions,
  type EditPlan,
} from '../model/api/edits';
import { Problem } from '../model/api/problem';
import type { SolutionSummary } from '../model/api/solutions';

import { concerning, Failure } from './failure';
import { say, tell } from './terminal';

export interface EditFlags {
  plan?: boolean;
  allowLoss?: boolean;
  flush?: boolean;
}

/** A change to one solution. */
export interface Edit {
  solution: string;
  /** What messages about it begin with, such as its file. */
  origin: string;
  plan(): Promise<EditPlan>;
  save(options: Partial<EditOptions>): Promise<SolutionSummary>;
  afterSave?(): Promise<void>;
}

export function withEditFlags(command: Command): Command {
  return command
    .option('--plan', 'change nothing, and print what would be kept, renamed, lost and blocked')
    .option('--allow-loss', 'go ahead though data is lost for good')
    .option('--flush', 'release the open sessions that block the change, in the same step');
}

function section(title: string, items: readonly string[]): string[] {
  return items.length === 0 ? [] : [`  ${title}`, ...items.map((item) => `    ${item}`)];
}

/** What stands in the way, each with the flag that gets past it. */
function obstacles({ loses, blockedBy }: EditPlan, { allowLoss, flush }: EditFlags): string[] {
  const [blocks, losses] = [flush ? [] : blockedBy, allowLoss ? [] : loses];
  const mayBeRenamed = [...blocks, ...losses].some(({ cause }) => cause.includes('removed'));
  return [
    ...section('Is blocked, unless --flush releases these sessions:', blocks.map(describeBlock)),
    ...section('Loses, which needs --allow-loss:', losses.map(describeLoss)),
    ...(mayBeRenamed
      ? ['  A part that was renamed as well as changed keeps what it holds if it has renamedFrom.']
      : []),
  ];
}

function describePlan(solution: string, plan: EditPlan, flags: EditFlags): string[] {
  const lines = [
    ...section('Keeps:', plan.keeps.map(describeHolding)),
    ...section('Renames:', plan.renames.map(describeRename)),
    ...section('Changes tables:', plan.tables?.map(describeTableChange) ?? []),
    ...section('Flushes:', flags.flush ? plan.blockedBy.map(describeBlock) : []),
    ...section('Loses:', flags.allowLoss ? plan.loses.map(describeLoss) : []),
    ...obstacles(plan, flags),
  ];
  const isHarmless = plan.loses.length + plan.blockedBy.length === 0;
  return [`Plan for "${solution}":`, ...lines, ...(isHarmless ? ['  Loses nothing, and nothing blocks it.'] : [])];
}

function refusalOf({ origin, solution }: Edit, plan: EditPlan, flags: EditFlags): string[] {
  const lines = obstacles(plan, flags);
  return lines.length === 0 ? [] : [`${origin}: the change to "${solution}" is refused.`, ...lines];
}

async function save(edit: Edit, plan: EditPlan, flags: EditFlags): Promise<void> {
  const { allowLoss, flush } = flags;
  const { name, revision } = await concerning(edit.origin, () =>
    edit.save({ allowLoss, flush }).catch((error: unknown) => {
      // Events have come since the plan was made.
      const later = error instanceof Problem ? error.extensions.plan : undefined;
      throw later ? new Failure(refusalOf(edit, later, flags).join('\n')) : error;
    })
  );
  say(`Solution "${name}" is at revision ${revision}`);
  plan.renames.forEach((rename) => say(`Renamed ${describeRename(rename)}`));
  plan.blockedBy.forEach(({ stream, function: by }) => say(`Flushed the open sessions of ${stream}/${by}`));
  plan.loses.forEach((loss) => say(`Deleted ${describeHolding(loss)}`));
  await edit.afterSave?.();
}

/** Does the work for each item, and only then fails, with the faults of them all. */
export async function gatherFaults<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>
): Promise<Result[]> {
  const results: Result[] = [];
  const faults: string[] = [];
  for (const item of items) {
    try {
      results.push(await work(item));
    } catch (error) {
      if (!(error instanceof Failure)) {
        throw error;
      }
      faults.push(error.message);
    }
  }
  if (faults.length > 0) {
    throw new Failure([...faults, ...(items.length > 1 ? ['Nothing was changed.'] : [])].join('\n'));
  }
  return results;
}

/** Plans every edit, and saves none unless all of them can be. */
export async function makeEdits(edits: readonly Edit[], flags: EditFlags): Promise<void> {
  const planned = await gatherFaults(edits, async (edit) => {
    const plan = await concerning(edit.origin, () => edit.plan());
    const refusal = flags.plan ? [] : refusalOf(edit, plan, flags);
    if (refusal.length > 0) {
      throw new Failure(refusal.join('\n'));
    }
    return { edit, plan };
  });
  for (const { edit, plan } of planned) {
    plan.tables?.forEach(({ name, warnings }) => warnings.forEach((each) => tell(`Table "${name}": ${each}`)));
    if (flags.plan) {
      describePlan(edit.solution, plan, flags).forEach(say);
    } else {
      await save(edit, plan, flags);
    }
  }
}
