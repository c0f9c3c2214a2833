import { keyOf } from './measures';
import { withTodaysNames } from './names';

/** A sink is where a result ends its way: at an aggregator's step, or with no step among the stream's results. */
function sinksFrom(stream, from: number) {
  const step = stream.steps.slice(from).find(({ holder }) => holder);
  return step ? [{ stream, step }] : [{ stream }, ...stream.branches.flatMap((branch) => sinksFrom(branch, 0))];
}

const upstreamOf = ({ stream, step }) => step?.upstream ?? stream.output;

/** A window or a script takes a revision as one more event. */
const replaces = ({ step }) => step?.kind === 'aggregate';

function lastSent(sink, { whole }) {
  const sent = whole.sent.get(sink.step ?? sink.stream);
  return sent && withTodaysNames(sent, upstreamOf(sink));
}

function mapValues(sink, data, change) {
  const { groupBy } = upstreamOf(sink).feeder.settings;
  return Object.fromEntries(Object.entries(data).flatMap((entry) => change(entry, groupBy.includes(entry[0]))));
}

/** Each sink counts its own revisions, and is told what it got last. */
function metaAt(sink, { previous: _previous, previousCount: _count, ...meta }, earlier) {
  const previous = earlier && mapValues(sink, earlier.data, (entry, isGroup) => (isGroup ? [] : [entry]));
  return { ...meta, revision: (earlier?.number ?? 0) + 1, ...(earlier && { previous, previousCount: earlier.count }) };
}

function withdrawalOf(sink, earlier, { whole, revision }) {
  const blank = ([name, value], isGroup) => [[name, isGroup || typeof value !== 'number' ? value : null]];
  const meta = { ...metaAt(sink, revision.meta ?? { key: whole.key }, earlier), count: 0, withdrawn: true };
  const data = { ...mapValues(sink, earlier.data, blank), meta };
  return { data, time: earlier.time, names: earlier.names, whole, replaces: true };
}

function noteSent({ stream, step }, { data: { meta, ...data }, time, names, whole }) {
  whole.sent.set(step ?? stream, { data, time, names, number: meta.revision, count: meta.count });
}

/** What a sink gets of a revision that has come to it. */
export function arrivingAt(sink, item) {
  const { whole, revision } = item;
  const earlier = lastSent(sink, item);
  const meta = metaAt(sink, { ...item.data.meta, key: whole.key }, earlier);
  meta.id += revision.isResent && earlier ? `-r${earlier.number}` : '';
  const next = { ...item, data: { ...item.data, meta } };
  revision.reached.add(sink.step ?? sink.stream);
  noteSent(sink, next);
  if (!earlier || (replaces(sink) && earlier.count === 0)) {
    return [next];
  }
  const groupOf = ({ data }) => keyOf(sink.step.settings.groupBy, data);
  const mustMove = replaces(sink) && (typeof next.data.v === 'string' || groupOf(next) !== groupOf(earlier));
  return mustMove ? [withdrawalOf(sink, earlier, item), next] : [{ ...next, replaces: true }];
}

/** Takes back what the sinks after an aggregate got of those results whose next revision has not come to them. */
export function withdrawUnreached(maker, items) {
  for (const sink of sinksFrom(maker.stream, maker.index + 1)) {
    for (const item of items.filter(({ revision }) => !revision.reached.has(sink.step ?? sink.stream))) {
      const earlier = lastSent(sink, item);
      if (earlier?.count > 0) {
        const withdrawal = withdrawalOf(sink, earlier, item);
        noteSent(sink, withdrawal);
        maker.world.note('a result is withdrawn');
        const behind = maker.stream.steps.slice(0, maker.index + 1);
        sink.stream.deliver(sink.step, { ...withdrawal, start: { stream: maker.stream, behind, item: withdrawal } });
      }
    }
  }
}
