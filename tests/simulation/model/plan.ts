import { isDeepStrictEqual } from 'node:util';

const heirOf = ({ uid }, parts = []) => parts.find((part) => part.uid === uid);

function feedersOf(step) {
  const stepsTo = (stream) => (stream ? [...stepsTo(stream.source), ...stream.steps] : []);
  const steps = stepsTo(step.stream);
  const before = steps.slice(0, steps.indexOf(step)).filter(({ kind }) => kind === 'aggregate');
  return before.map(({ uid }) => ` ${uid}`).join('');
}

/** Whether an aggregate would get the results of other aggregates than now. */
function swapsFeeders(step, heir) {
  const [now, next] = [step, heir ?? step].map(feedersOf);
  return step.kind === 'aggregate' && !now.endsWith(next) && !next.endsWith(now);
}

/** What an edit keeps, renames, loses and is blocked by. `next` is an empty model with the new definition. */
export class Plan {
  readonly lists = { keeps: [], renames: [], loses: [], blockedBy: [] };
  /** The aggregators whose sessions would not fit, in stream order. */
  readonly misfits = [];
  /** Late results would be partial. */
  makesPartials = false;
  /** How many sessions a flush would release into each stream's results. */
  private readonly flushed = new Map();

  constructor(model, next) {
    model.streams.forEach((stream) => this.planStream(stream, heirOf(stream, next.streams)));
    model.topologies.forEach((topology) => this.planTopology(topology, heirOf(topology, next.topologies)));
  }

  private add(list: 'keeps' | 'loses', what: string, path: string[], count: number) {
    this.lists[list].push(...(count > 0 ? [{ what, of: path.join('/'), count }] : []));
  }

  private compareNames(kind: string, parts, heirs) {
    for (const part of parts) {
      const to = heirOf(part, heirs)?.name ?? part.name;
      this.lists.renames.push(...(to === part.name ? [] : [{ kind, from: part.name, to }]));
    }
  }

  private planStream(stream, heir) {
    this.compareNames('stream', [stream], heir && [heir]);
    this.compareNames('function', stream.steps, heir?.steps);
    this.flushed.set(stream, this.flushed.get(stream.source) ?? 0);
    for (const step of stream.steps) {
      if (step.holder) {
        this.planSessions(step, heirOf(step, heir?.steps));
      } else if (step.memory) {
        this.planSeenIds(step, heirOf(step, heir?.steps));
      }
    }
    const [list, { name }] = heir ? ['keeps', heir] : ['loses', stream];
    this.add(list, 'results', [name], stream.currentResults.length + (heir ? 0 : this.flushed.get(stream)));
    this.add(list, 'rejectedEvents', [name], stream.waiting.length);
  }

  private planSessions(step, heir) {
    const { stream, name, holder, settings } = step;
    const sessions = holder.sessions.length;
    const { values = [] } = settings;
    this.compareNames('value', values, heir?.settings.values);
    this.makesPartials ||= swapsFeeders(step, heir);
    if (!isDeepStrictEqual(holder.shape, heir?.holder.shape) || swapsFeeders(step, heir)) {
      this.misfits.push(step);
      this.lists.blockedBy.push(...(sessions > 0 ? [{ stream: stream.name, function: name, sessions }] : []));
      this.flushed.set(stream, this.flushed.get(stream) + sessions);
      return;
    }
    this.add('keeps', 'sessions', [heir.stream.name, heir.name], sessions);
    for (const value of values.filter((each) => !heirOf(each, heir.settings.values))) {
      this.add('loses', 'openValues', [stream.name, name, value.name], sessions || this.flushed.get(stream));
    }
  }

  private planSeenIds(step, heir) {
    const kept = heir && step.hasIdsOf(heir.settings) ? step.memory.count(heir.memory.lifeMs()) : 0;
    this.add('keeps', 'seenIds', [heir?.stream.name, heir?.name], kept);
    this.add('loses', 'seenIds', [step.stream.name, step.name], step.memory.count() - kept);
  }

  private planTopology(topology, heir) {
    const [before, after] = [topology.definition, heir?.definition];
    this.compareNames('topology', [before], after && [after]);
    this.compareNames('level', before.levels, after?.levels);
    this.compareNames('kpi', before.kpis, after?.kpis);
    const { kept, lost } = heir ? topology.leavesUnder(heir.key) : { kept: 0, lost: topology.leaves.length };
    this.add('keeps', 'leaves', [after?.name, after?.levels[0].name], kept);
    this.add('loses', 'leaves', [before.name, before.levels[0].name], lost);
    // What a flush brings may lack a field that the key gains.
    if (lost === 0 && !heir?.key.every((field) => topology.key.includes(field))) {
      this.add('loses', 'leaves', [before.name], this.flushed.get(topology.source));
    }
  }
}
