import { setMaxListeners } from 'node:events';

import type { ClusterStatus } from '../model/api/cluster';
import { Problem } from '../model/api/problem';
import type { Settings } from '../model/settings';
import type { Database } from '../store/postgres/database';

import { type Backlog, backlogs } from './exchange/messages';
import { COORDINATOR } from './partitions';
import { coalesced } from './waiting';

/** However few events they hold, so many messages make every look at the table slow. */
const MAX_WAITING_MESSAGES = 100_000;

/** What an engine tells the others. */
export interface Presence {
  id: string;
  url: string;
  collection: string;
  /** The partitions that it has loaded. */
  serving: string[];
  /** Why one of them has no room for a solution's events, by the solution's uid. */
  refusals: Record<string, string>;
  /** If it runs home: the state ids of the streams whose connectors have yet to read what was waiting. */
  awaiting: string[];
}

interface SpaceRow {
  id: number;
  name: string;
  /** The engine that claimed it last, alive or not. */
  holder: string;
  epoch: number;
}

export interface Owner {
  engine: Presence;
  /** Aborted once the engine no longer runs the partition, so that nobody goes on waiting for it. */
  gone: AbortSignal;
}

/** Who runs what, and what is waiting, as last read from the database. It decides nothing: Kafka does that. */
export class Directory {
  /** Those that have been heard from lately. */
  engines: Presence[] = [];
  backlogs: Backlog[] = [];
  readonly refresh = coalesced(() => this.read());
  private spaces = new Map<string, SpaceRow>();
  private readonly owners = new Map<string, Owner & { ending: AbortController }>();

  constructor(
    private readonly database: Database,
    private readonly settings: Settings
  ) {}

  ownerOf(partition: string): Owner | undefined {
    return this.owners.get(partition);
  }

  isMissing = (partition: string): boolean => !this.owners.has(partition);

  /** As home sees it, which runs even before its engine has said so. */
  get served(): string[] {
    return [COORDINATOR, ...this.owners.keys()];
  }

  spaceOf(partition: string): SpaceRow | undefined {
    return this.spaces.get(partition);
  }

  awaitsInput(stream: string): boolean {
    return this.engines.some(({ awaiting }) => awaiting.includes(stream));
  }

  waitingFor(isWanted: (backlog: Backlog) => boolean, unit: 'events' | 'messages' = 'events'): number {
    return this.backlogs.filter(isWanted).reduce((sum, backlog) => sum + backlog[unit], 0);
  }

  get status(): ClusterStatus {
    const names = new Set([...this.spaces.keys(), ...this.backlogs.map(({ destination }) => destination)]);
    return {
      engines: this.engines.map(({ id, url, collection }) => ({ id, url, collection })),
      partitions: Array.from(names, (name) => ({
        name,
        engine: this.ownerOf(name)?.engine.id ?? null,
        epoch: this.spaceOf(name)?.epoch ?? 0,
        waiting: this.waitingFor(({ destination }) => destination === name),
      })),
    };
  }

  /** Throws a Problem if the solution's events would find no room. */
  admit(uid: string): void {
    const full = this.engines.find(({ refusals }) => refusals[uid] !== undefined);
    if (full) {
      throw new Problem(503, `${full.refusals[uid]} (That is the engine at ${full.url}.)`);
    }
    const isOwn = ({ solution }: Backlog): boolean => solution === uid;
    const events = this.waitingFor(isOwn);
    if (events >= this.settings.maxWaitingEvents || this.waitingFor(isOwn, 'messages') >= MAX_WAITING_MESSAGES) {
      throw new Problem(
        429,
        `${events} events of this solution are waiting for their partitions. Nothing of this request was taken; send it again.`
      );
    }
  }

  async announce({ id, url, collection, serving, refusals, awaiting }: Presence): Promise<void> {
    await this.database.sql(
      `INSERT INTO weir.engines VALUES ($1, $2, $3, $4, $5, $6, now())
       ON CONFLICT (id) DO UPDATE SET serving = $4, refusals = $5, awaiting = $6, heard_at = now()`,
      ...[id, url, collection, serving, refusals, awaiting]
    );
  }

  /** Also forgets the engines that were killed long ago. */
  async withdraw(id: string): Promise<void> {
    await this.database.sql("DELETE FROM weir.engines WHERE id = $1 OR heard_at < now() - interval '1 day'", id);
  }

  private async read(): Promise<void> {
    const { sql } = this.database;
    const [engines, spaces, waiting] = await Promise.all([
      sql<Presence>(
        "SELECT * FROM weir.engines WHERE heard_at > now() - $1 * interval '1 ms' ORDER BY url",
        this.settings.failoverAfter
      ),
      sql<SpaceRow>('SELECT * FROM weir.spaces ORDER BY id'),
      backlogs(sql),
    ]);
    this.engines = engines;
    this.backlogs = waiting;
    this.spaces = new Map(spaces.map((space) => [space.name, space]));
    for (const { name, holder } of spaces) {
      const engine = engines.find(({ id, serving }) => id === holder && serving.includes(name));
      const earlier = this.owners.get(name);
      if (engine?.id === earlier?.engine.id) {
        continue;
      }
      this.owners.delete(name);
      earlier?.ending.abort();
      if (engine) {
        const ending = new AbortController();
        setMaxListeners(0, ending.signal);
        this.owners.set(name, { engine, gone: ending.signal, ending });
      }
    }
  }
}
