import type { Hosted } from '../partition/hosted';
import { diskWarningOf, memoryWarningOf, refuseAtLimits } from '../partition/memory/admission';
import type { Runtime } from '../partition/runtime';
import type { DiskUse } from '../store/store';

function limitMetBy({ context, latestState }: Runtime, hosted: Hosted): string | undefined {
  try {
    refuseAtLimits(context, latestState, hosted);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

/** Each cause for which the organisation's input, or some of it, is refused just now. */
export function inputRefusals(runtime: Runtime, org: number, solutions: readonly Hosted[], disk: DiskUse): string[] {
  const { context } = runtime;
  const causes = [
    runtime.inputRefusal(org)?.message,
    memoryWarningOf(context, org),
    diskWarningOf(disk, context.settings),
    ...solutions.map((hosted) => limitMetBy(runtime, hosted)),
  ];
  return [...new Set(causes.flatMap((cause) => cause ?? []))];
}

export function pauseNotices(solutions: readonly Hosted[]): string[] {
  return solutions.flatMap((hosted) =>
    [...hosted.solution.streams.values()]
      .filter((stream) => stream.definition.from === undefined && hosted.isPaused(stream))
      .map(({ name }) => `The stream ${hosted.record.name}/${name} is paused, and takes no input until it is resumed.`)
  );
}
