import type { LeafQuestions } from '../../model/api/partials';
import type { RemoteDefinition } from '../../model/definition/topology';
import { UnusableAnswer } from '../../topology/merge/answer';
import { chooseCopies } from '../../topology/merge/copies';
import type { Fingerprints } from '../../topology/merge/fingerprints';
import { Overlaps } from '../../topology/merge/overlaps';
import type { OwnCopies } from '../../topology/merge/own-leaves';
import type { RosterView } from '../../topology/merge/roster';

import type { Consultations, Inquiry, Outcome } from './consultations';
import { inSlices } from './slices';

/** Three find the shared fingerprints, the copies' times, and the answers without the older copies. */
const MAX_ROUNDS = 6;

export type SurveyOwn = (questions: LeafQuestions) => Promise<Omit<OwnCopies, 'overlaps'> | undefined>;

export interface Gathered {
  outcomes: Outcome[];
  own?: OwnCopies | undefined;
}

/**
 * Gathers answers that hold each leaf once. It starts from the last merge's findings, so one round is enough unless a
 * leaf is newly shared or another copy has become the newest. Each answer says which copies it counts, so the outcome is
 * checked on the answers themselves, whatever changed between the rounds.
 */
export class Comparison {
  private overlaps: Overlaps | undefined;
  private findings: Pick<LeafQuestions, 'describe' | 'without'> = { describe: {}, without: {} };
  private lastRosters = new Map<string, readonly RosterView[]>();

  constructor(
    private readonly consultations: Consultations,
    private readonly surveyOwn: SurveyOwn,
    private readonly allowPartial: boolean
  ) {}

  async gather(remotes: readonly RemoteDefinition[], inquiry: Inquiry): Promise<Gathered> {
    let questions: LeafQuestions = { known: {}, upTo: {}, ...this.findings };
    let outcomes: Outcome[] = [];
    let hasChosen = false;
    for (let round = 1; ; round++) {
      const asked = remotes.map((remote, index) => this.ask(remote, outcomes[index], questions, inquiry));
      outcomes = this.consultations.checkRoutes(await Promise.all(asked), inquiry.via);
      const own = await this.surveyOwn(questions);
      const views = [...(own ? [own.view] : []), ...outcomes.flatMap(rostersOf)];
      const absent = outcomes.flatMap((outcome) => this.absentFrom(outcome));
      const overlaps = (this.overlaps = await inSlices(Overlaps.of([...views, ...absent], this.overlaps)));
      const { without, countsOnce, countsNewest } = await inSlices(chooseCopies(views, absent));
      const describe = byRoster(views, (view) => sharedPositions(overlaps, view));
      const isDescribed = Object.entries(describe).every(([id, shared]) => isSubset(shared, questions.describe[id]));
      this.findings = { describe, without };

      // A copy that overtook the chosen one during the merge is left to the next, or a busy leaf would never let it end.
      if (isDescribed && countsOnce && (countsNewest || hasChosen)) {
        this.lastRosters = new Map(
          outcomes.map((each) => [each.remote.name, [...rostersOf(each), ...this.absentFrom(each)]])
        );
        return { outcomes, own: own && { ...own, overlaps } };
      }
      if (round === MAX_ROUNDS) {
        const error = new UnusableAnswer('the leaves that it shares with others kept changing during the merge');
        const shares = (outcome: Outcome): boolean =>
          rostersOf(outcome).some((view) => view.copies.length > 0 || describe[view.fingerprints.id]?.length);
        return {
          outcomes: outcomes.map((outcome) => (shares(outcome) ? { remote: outcome.remote, error } : outcome)),
          own: own && { ...own, leftOut: new Set(), overlaps },
        };
      }
      hasChosen = isDescribed;
      questions = { known: {}, upTo: byRoster(views, ({ length }) => length), describe, without };
    }
  }

  /** The rosters that it gave before a back end went missing. With `allowPartial` the other copies stand in for them. */
  private absentFrom(outcome: Outcome): RosterView[] {
    const isComplete = 'answer' in outcome && outcome.answer.isComplete;
    const last = (!this.allowPartial && !isComplete && this.lastRosters.get(outcome.remote.name)) || [];
    return last.filter(
      ({ fingerprints }) => !rostersOf(outcome).some((view) => view.fingerprints.id === fingerprints.id)
    );
  }

  /** A back end that failed, or that shares nothing, is not asked again. */
  private async ask(
    remote: RemoteDefinition,
    earlier: Outcome | undefined,
    questions: LeafQuestions,
    inquiry: Inquiry
  ): Promise<Outcome> {
    const rosters = earlier
      ? rostersOf(earlier).map((view) => view.fingerprints)
      : this.consultations.rostersOf(remote);
    const leaves = about(rosters, questions);
    const isInvolved =
      !earlier || Object.keys(leaves.describe).length > 0 || rostersOf(earlier).some(({ copies }) => copies.length > 0);
    return isInvolved ? this.consultations.consult(remote, { ...inquiry, leaves }) : earlier;
  }
}

function rostersOf(outcome: Outcome): readonly RosterView[] {
  return 'answer' in outcome ? outcome.answer.rosters : [];
}

function byRoster<Value>(views: readonly RosterView[], valueOf: (view: RosterView) => Value): Record<string, Value> {
  return Object.fromEntries(views.map((view) => [view.fingerprints.id, valueOf(view)]));
}

function sharedPositions(overlaps: Overlaps, { fingerprints, length }: RosterView): number[] {
  return [...overlaps.sharedIn(fingerprints)].filter((position) => position < length);
}

function isSubset(some: readonly number[], all: readonly number[] = []): boolean {
  const members = new Set(all);
  return some.every((position) => members.has(position));
}

/** The questions that concern these rosters. */
function about(rosters: readonly Fingerprints[], { upTo, describe, without }: LeafQuestions): LeafQuestions {
  const pick = <Value>(all: Record<string, Value>): Array<[string, Value]> =>
    Object.entries(all).filter(([id]) => rosters.some((roster) => roster.id === id));
  const pickPositions = (all: Record<string, number[]>): Record<string, number[]> =>
    Object.fromEntries(pick(all).filter(([, positions]) => positions.length > 0));
  return {
    known: {},
    upTo: Object.fromEntries(pick(upTo)),
    describe: pickPositions(describe),
    without: pickPositions(without),
  };
}
