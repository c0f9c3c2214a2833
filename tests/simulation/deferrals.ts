import { Wholes } from '../../engine/operators/aggregate/wholes/wholes';

/**
 * A session that may follow an earlier one of its period leaves at the end of its command or slice, and so out of turn.
 * Which sessions the engine cannot be sure of is not promised, so the model is told. It is told nothing else.
 */
export class Deferrals {
  private readonly sessions = new Set<string>();
  private readonly addLate = Wholes.prototype.addLate;

  constructor() {
    const { sessions, addLate } = this;
    Wholes.prototype.addLate = function (late) {
      const { stream, function: name } = this.host.source;
      sessions.add([stream, name, late.session].join());
      addLate.call(this, late);
    };
  }

  has({ stream, name }, { id }) {
    return this.sessions.has([stream.name, name, id].join());
  }

  clear() {
    this.sessions.clear();
  }

  dispose() {
    Wholes.prototype.addLate = this.addLate;
  }
}
