import { Archive } from '../../state/archive';
import type { ArchiveBacklog, Loading } from '../../state/loading';

import type { Reach } from './timeline/reach';
import { Tracks } from './timeline/tracks';
import type { OpenSessions } from './open-sessions';
import { Wholes } from './wholes/wholes';

/** What an aggregate keeps beside its sessions. It goes on with that of the aggregate before an edit. */
export class Keeping implements ArchiveBacklog {
  readonly archives: readonly Archive[];
  /** The one that its sessions are filed in. */
  readonly archive: Archive | undefined;
  /** As an aggregator has them. */
  readonly wholes: Wholes | undefined;
  readonly results: Wholes | undefined;
  readonly tracks: Tracks | undefined;

  constructor(sessions: OpenSessions, reach: Reach | undefined, previous?: Keeping) {
    const { setup, takesLateEvents } = sessions;
    // Steps outlast an edit that ends the sliding, as its results do, since the edit may be undone.
    const names = setup.isOffline ? [] : ['archive', 'steps'];
    this.archives = previous?.archives ?? names.map((name) => new Archive(setup.stateIdOf([name])));
    const [ofResults, ofSteps] = this.archives;
    const isRevised = takesLateEvents || setup.upstream.revisable !== undefined;
    this.archive = reach?.steps ? ofSteps : ofResults;
    this.results = ofResults && isRevised ? new Wholes(sessions, ofResults) : undefined;
    this.wholes = ofSteps && reach?.steps ? new Wholes(sessions, ofSteps) : this.results;
    this.tracks = reach && (previous?.tracks ?? new Tracks(setup.stateIdOf(['tracks'])));
  }

  get isSettled(): boolean {
    return this.wholes?.isSettled !== false && this.results?.isSettled !== false;
  }

  *settle(): Loading {
    yield* this.wholes?.settle() ?? [];
    yield* this.results?.settle() ?? [];
  }
}
