import { durationMs } from '../../../model/duration';
import type { Hosted } from '../../../partition/hosted';
import { rootsOf, streamsTo } from '../../../plan/ways';
import type { Step, Stream } from '../../../streams/stream';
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

function endsReplays({ aggregator, traits }: Step): boolean {
  return aggregator !== undefined || traits.comparesEvents;
}

/** Where events come as themselves, a stream has no revisions to tell of a correction. */
function correctionsMissedBy(hosted: Hosted, stream: Stream): number {
  const isPastReplays = stream.steps.some(endsReplays);
  const own = stream.sources.length === 0 ? correctionsOf(hosted, stream) : 0;
  return isPastReplays ? 0 : stream.sources.reduce((sum, source) => sum + correctionsMissedBy(hosted, source), own);
}

function whyNotFromEvents({ elsewhere }: Hosted, stream: Stream): string | undefined {
  const [root, ...others] = rootsOf(stream) as [Stream, ...Stream[]];
  const step = streamsTo(stream)
    .flatMap(({ steps }) => steps)
    .find(endsReplays);
  if (step) {
    // Results made a second time would not be known as those that later revisions and open sessions replace.
    return `those of "${step.name}" cannot be made again from events`;
  }
  if (others.length > 0) {
    return 'the events of several streams cannot be put back in the order in which they came';
  }
  if (root.definition.keepEvents === undefined) {
    return `"${root.name}" has no keepEvents`;
  }
  return elsewhere && 'a cluster does not note which of its kept events counted';
}
