import { Problem } from '../../model/api/problem';
import type { Hosted } from '../../partition/hosted';
import { fulfil } from '../../partition/loading';
import type { Runtime } from '../../partition/runtime';
import type { Pacer } from '../../query/pacer';
import type { Load } from '../../sessions/outlook';

/** Lets a read run work on a solution's state and archives. It throws a Problem once the solution has been changed. */
export function loaderOf(runtime: Runtime, { record, solution }: Hosted, pacer: Pacer): Load {
  return async (work) => {
    await pacer.pauseIfDue();
    const state = await runtime.state({ org: record.org, solution: record.name });
    if (state.find(record.org, record.name)?.solution !== solution) {
      throw new Problem(503, 'The solution was changed meanwhile. Try again');
    }
    return fulfil(work, runtime.context.store, [], () => pacer.pauseIfDue());
  };
}
