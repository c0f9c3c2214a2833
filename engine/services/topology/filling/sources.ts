import { durationMs } from '../../../model/duration';
import type { Hosted } from '../../../partition/hosted';
import { streamsTo } from '../../../plan/scope';
import type { Stream } from '../../../streams/stream';
import type { Intake } from '../../../topology/reports/intake';
import type { Topology } from '../../../topology/topology';
import { correctionsOf } from '../../kept/corrected';

/** What a table can be filled from, or why from nothing. */
type FillSource = { from: 'results' | 'events' } | { from: 'nothing'; cause: string };

export function sourceOf(hosted: Hosted, { rules }: Intake): FillSource {
  const { solution } = hosted;
  const { finerAggregate, hasFinerGroups } = rules.feed;
  const stream = solution.stream(rules.feed.stream);
  if (keepsNoResults(stream) || correctionsMissedBy(hosted, stream) > 0) {
    const lack = keepsNoResults(stream)
      ? 'keeps no results (retention: 0)'
      : 'has stored results from before a correction';
    const cause = whyNotFromEvents(hosted, stream);
    return cause === undefined
      ? { from: 'events' }
      : { from: 'nothing', cause: `the stream "${stream.name}" ${lack}, and ${cause}` };
  }
  const aggregator = finerAggregate && solution.aggregator(finerAggregate.stream, finerAggregate.name);
  if (aggregator && hasFinerGroups && rules.checkGroups && !aggregator.settings.rules.periods) {
    const lack = `its stored results lack what it takes to combine the groups of one ${rules.part}`;
    return { from: 'nothing', cause: `the aggregate "${finerAggregate.name}" has no period, so ${lack}` };
  }
  return { from: 'results' };
}

export function keepsNoResults({ definition: { retention } }: Stream): boolean {
  return retention !== undefined && durationMs(retention) === 0;
}

/** It grows with each correction that outdates what a fill has read so far. */
export function correctionsBehind(hosted: Hosted, { streams }: Topology): number {
  return streams.reduce((sum, name) => sum + correctionsMissedBy(hosted, hosted.solution.stream(name)), 0);
}

/** With no aggregator on its way, a stream has no revisions to tell of a correction. */
function correctionsMissedBy(hosted: Hosted, stream: Stream): number {
  const path = streamsTo(stream);
  const hasAggregator = path.some(({ steps }) => steps.some(({ aggregator }) => aggregator));
  return hasAggregator ? 0 : correctionsOf(hosted, path[0] as Stream);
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
