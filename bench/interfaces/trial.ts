import { options } from '../harness/options';
import { Profile, monotonicUs } from '../harness/profile';
import { type Row, figure } from '../harness/report';
import { Served } from '../harness/served';
import { measure } from '../ingest/contender';

/** One way into or out of the engine. */
export interface Interface {
  name: string;
  run(trial: Trial): Promise<void>;
}

/** Times one interface of one checkout, and collects its rows. */
export class Trial {
  readonly rows: Row[] = [];
  private timedUs: [from: number, to: number] | undefined;

  constructor(
    readonly folder: string,
    readonly checkout: string,
    private readonly name: string
  ) {}

  /** A small and a large number of events, unless the command line gives one. */
  sizes(small: number, large: number): number[] {
    return options.events ? [options.events] : [small, large];
  }

  async withEngine(definition: string, work: (served: Served) => Promise<void>): Promise<void> {
    const profile = this.checkout === options.checkout ? Profile.ifAsked(this.name) : undefined;
    this.timedUs = undefined;
    await Served.with(this.folder, definition, work, { checkout: this.checkout, profile });
    profile?.print(...(this.timedUs ?? []));
  }

  /** `work` handles `count` things. It may give the CPU seconds that another process of Weir's spent on them. */
  async time(title: string, served: Served, count: number, work: () => Promise<number | void>): Promise<void> {
    const fromUs = this.timedUs?.[0] ?? monotonicUs();
    let besides: number | void = undefined;
    const { wallSeconds, cpuSeconds } = await measure(served.child, async () => (besides = await work()));
    this.timedUs = [fromUs, monotonicUs()];
    this.rows.push({
      Interface: title,
      Count: figure(count),
      'Wall time': figure(wallSeconds * 1000, 'ms'),
      'A second': figure(count / wallSeconds),
      "The engine's CPU for each": figure((cpuSeconds * 1e6) / count, 'µs'),
      "The client's": besides === undefined ? '' : figure((besides * 1e6) / count, 'µs'),
    });
  }
}
