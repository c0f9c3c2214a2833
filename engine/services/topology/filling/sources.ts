import { durationMs } from '../../../model/duration';
import type { Hosted } from '../../../partition/hosted';
import { streamsTo } from '../../../plan/scope';
import type { Stream } from '../../../streams/stream';
import type { Intake } from '../../../topology/reports/intake';

/** What a table can be filled from, or why from nothing. */
type FillSource = { from: 'results' | 'events' } | { from: 'nothing'; cause: string };

export function sourceOf(hosted: Hosted, { rules }: Intake): FillSource {
  const { solution } = hosted;
  const { finerAggregate, hasFinerGroups } = rules.feed;
  const stream = solution.stream(rules.feed.stream);
  const { retention } = stream.definition;
  if (retention !== undefined && durationMs(retention) === 0) {
    const cause = whyNotFromEvents(hosted, stream);
    return cause === undefined
      ? { from: 'events' }
      : { from: 'nothing', cause: `the stream "${stream.name}" keeps no results (retention: 0), and ${cause}` };
  }
  const aggregator = finerAggregate && solution.aggregator(finerAggregate.stream, finerAggregate.name);
  if (aggregator && hasFinerGroups && rules.checkGroups && !aggregator.settings.rules.periods) {
    const lack = `its stored results lack what it takes to combine the groups of one ${rules.part}`;
    return { from: 'nothing', cause: `the aggregate "${finerAggregate.name}" has no period, so ${lack}` };
  }
  return { from: 'results' };
}

function whyNotFromEvents({ elsewhere }: Hosted, stream: Stream): string | undefined {
  const path = streamsTo(stream);
  const root = path[0] as Stream;
  const step = path.flatMap(({ steps }) => steps).find(({ aggregator }) => aggregator);
  if (step) {
    // Results made a second time would not be known as those that later revisions and open sessions replace.
    return `those of "${step.name}" cannot be made again from events`;
  }
  if (root.definition.keepEvents === undefined) {
    return `"${root.name}" has no keepEvents`;
  }
  return elsewhere && 'a cluster does not note which of its kept events counted';
}
