import { KEYS, favourRevisions, randomDraft, randomEvent, withChain } from './definitions';
import { edited, restored } from './edits';
import type { Random } from './random';
import type { Rig } from './rig';

const HOUR_MS = 3_600_000;
const BACKFILLS = ['one', 'two'];
const WEIGHTS = {
  send: 32,
  retry: 3,
  sendAgain: 6,
  act: 10,
  undo: 5,
  resend: 4,
  mend: 6,
  dismiss: 2,
  define: 26,
  rollback: 4,
  pause: 1,
  upload: 2,
  endBackfill: 3,
};

/** As a command arrives over HTTP: with no undefined member. */
const asJson = (value) => JSON.parse(JSON.stringify(value));

/** Makes up what producers and operators do. A command is `{ type, … }`, where `type` names a method of rig and model. */
export class Commands {
  /** Every draft that was offered, by the name of the actor who saved it, since an answer may be lost. */
  readonly drafts = new Map();
  private readonly sent = [];
  private readonly freedNames = [];
  private readonly backfillChance: number;
  private readonly startMs: number;
  private made = 0;
  private rolledBackAt = 0;
  /** The solution as it was when the last command was made up. */
  private current;
  private lastEdit;

  constructor(
    private readonly random: Random,
    private readonly rig: Rig,
    private readonly favoursRevisions: boolean
  ) {
    this.backfillChance = random.pick([0, 10, favoursRevisions ? 20 : 60]);
    this.startMs = rig.clock.timeMs;
  }

  opening() {
    const draft = randomDraft(this.random);
    return asJson([
      { type: 'define', ...this.offerNew(this.favoursRevisions ? withChain(draft, this.random) : draft) },
      this.upload(),
    ]);
  }

  async next(kind = this.random.weighted(this.favoursRevisions ? { ...WEIGHTS, send: 45, act: 25 } : WEIGHTS)) {
    const { revision, updatedBy, isPaused } = await this.rig.summary();
    this.current = { revision, draft: this.drafts.get(updatedBy) };
    const command = isPaused && this.random.chance(30) ? this.resume() : await this[kind]();
    return asJson(command ?? this.send());
  }

  /** Mostly a few seconds on; sometimes past a day. Returns whether the wall clock has jumped instead, on or back. */
  moveClock() {
    const { random, rig } = this;
    const jumpMs = random.maybe(20, [-7000, -100_000, 100_000, -HOUR_MS, HOUR_MS, -26 * HOUR_MS, 26 * HOUR_MS]);
    if (jumpMs) {
      rig.clock.jump(jumpMs);
    } else {
      const seconds = random.pick([1, 1, 2, 3, 5, 8, 10, 15, 30, 60, 200]);
      rig.clock.timeMs += random.maybe(5, [HOUR_MS, 26 * HOUR_MS]) ?? seconds * 1000 + (random.maybe(20, [1, -1]) ?? 0);
    }
    return jumpMs !== undefined;
  }

  private get main() {
    return this.current.draft.streams[0].name;
  }

  /** For revisions, events keep coming for the time at which the run began. */
  private event() {
    const isOld = this.favoursRevisions && this.random.chance(60);
    return randomEvent(this.random, isOld ? this.startMs : this.rig.clock.timeMs);
  }

  private send(events = this.random.list(1, 7, () => this.event())) {
    const backfill = this.random.maybe(this.backfillChance, BACKFILLS);
    const command = { type: 'send', stream: this.main, events, key: `key-${++this.made}`, backfill };
    this.sent.push({ command, atMs: this.rig.clock.monotonicMs() });
    return command;
  }

  private retry() {
    const recent = this.sent.slice(-5).filter(({ atMs }) => this.rig.clock.monotonicMs() < atMs + 6 * 24 * HOUR_MS);
    return recent.length > 0 ? { ...this.random.pick(recent).command, stream: this.main } : undefined;
  }

  /** The producer sends events that were rejected once more, under a new key: corrected, or as they were. */
  private async sendAgain() {
    const { random } = this;
    const waiting = (await this.rig.waiting()).filter(({ event }) => !event.meta);
    const events = waiting.length > 0 ? random.list(1, 2, () => random.pick(waiting).event) : [];
    const earlier = this.sent.slice(-3).flatMap(({ command }) => command.events.filter(() => random.chance(10)));
    const again = [...events, ...earlier].map((event) => (random.chance(70) ? this.corrected(event) : event));
    return again.length > 0 ? this.send(again) : undefined;
  }

  private corrected(event) {
    const isTimed = !Number.isNaN(Date.parse(event.t));
    return { ...event, k: 'a', v: 1.5, t: isTimed ? event.t : new Date(this.rig.clock.timeMs).toISOString() };
  }

  private async act() {
    const { random, rig } = this;
    const action = random.pick(['timeout', 'timeout', 'flush', 'flush', 'delete', 'delete']);
    const open = await rig.openAggregators();
    if (open.length === 0) {
      return undefined;
    }
    const chosen = new Set(random.list(1, action === 'delete' ? 1 : 2, () => random.pick(open)));
    const targets = [...chosen].map(({ ids, isGrouped, ...place }) => ({
      ...place,
      ids: random.maybe(30, [random.list(1, 3, () => random.pick(ids))]),
      group: isGrouped ? random.maybe(30, [{ k: random.pick(KEYS) }]) : undefined,
    }));
    const timeoutAtMs = action === 'timeout' ? rig.clock.timeMs + random.pick([2, 20, 300]) * 1000 : undefined;
    return { type: 'act', action, targets, timeoutAtMs, label: `action ${++this.made}` };
  }

  private async undo() {
    const deletions = (await this.rig.deletions()).slice(-2);
    const deletion = this.random.pick(deletions.filter(({ actor }) => actor.split(' ')[1] > this.rolledBackAt));
    return deletion && { type: 'undo', activity: deletion.id, label: deletion.actor };
  }

  /** One waiting event, or all of its stream's. */
  private async chooseWaiting(type: string) {
    const { stream, id } = this.random.pick(await this.rig.waiting()) ?? {};
    return stream && { type, stream, id: this.random.maybe(50, [id]) };
  }

  private async resend() {
    const command = await this.chooseWaiting('resend');
    return command && { ...command, fromStart: this.random.chance(20) };
  }

  private dismiss() {
    return this.chooseWaiting('dismiss');
  }

  private async mend() {
    const { random, rig } = this;
    const { stream, id, event } = random.pick(await rig.waiting()) ?? {};
    if (!event) {
      return undefined;
    }
    const time = new Date(rig.clock.timeMs - random.pick([0, 30_000, HOUR_MS])).toISOString();
    const mended = {
      ...(random.chance(80) ? this.corrected(event) : event),
      ...(random.chance(35) && { id: random.below(60) }),
      ...(random.chance(35) && (event.meta ? { meta: { ...event.meta, start: time } } : { t: time })),
    };
    return { type: 'resend', stream, id, mended };
  }

  /** Its text is like no other's, so that saving it always makes a revision. */
  private offer(draft) {
    const label = `edit ${++this.made}`;
    this.drafts.set(label, asJson({ description: label, ...draft }));
    return { label, draft: this.drafts.get(label), expected: this.current?.revision };
  }

  private offerNew(draft) {
    if (this.favoursRevisions) {
      favourRevisions(draft);
    }
    return this.offer(draft);
  }

  private options() {
    const { random } = this;
    return { dryRun: random.chance(10), allowLoss: random.chance(40), flush: random.chance(40) };
  }

  /** An edit that has not gone through is often made again, with consent. */
  private define() {
    const { random, current, lastEdit } = this;
    if (lastEdit?.expected === current.revision && random.chance(60)) {
      return { ...lastEdit, dryRun: false, allowLoss: true, flush: true };
    }
    const { description, ...draft } = current.draft;
    const rows = random.chance(15) ? this.upload().rows : undefined;
    this.lastEdit = {
      type: 'define',
      ...this.offerNew(edited(draft, random, this.freedNames)),
      ...this.options(),
      rows,
    };
    return this.lastEdit;
  }

  private async rollback() {
    const [inForce, ...replaced] = await this.rig.history();
    const { revision, updatedBy } = this.random.pick(replaced) ?? inForce;
    const [earlier, { draft: current }] = [this.drafts.get(updatedBy), this.current];
    const draft = earlier.description !== current.description && restored(earlier, current, this.random);
    // A value that comes back is the one that deleted sessions know, which the model cannot tell.
    this.rolledBackAt = draft ? this.made : this.rolledBackAt;
    return draft ? { type: 'rollback', to: revision, ...this.offer(draft), ...this.options() } : undefined;
  }

  private pause() {
    return { type: 'pause', stream: this.main };
  }

  private resume() {
    return { type: 'resume', stream: this.main };
  }

  private upload() {
    const keys = KEYS.filter((key) => key === 'a' || this.random.chance(70));
    return { type: 'upload', rows: keys.map((k) => ({ k, plan: `plan ${++this.made}` })) };
  }

  private endBackfill() {
    return { type: 'endBackfill', backfill: this.random.pick(BACKFILLS) };
  }
}
