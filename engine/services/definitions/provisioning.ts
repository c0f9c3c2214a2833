import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';

import { decodeText } from '../../decode/text';
import { readDefinition } from '../../formats/definition';
import { Problem } from '../../model/api/problem';
import { SECOND_MS } from '../../model/duration';
import { refusalOf } from '../../partition/commits/refusals';
import { scopedId } from '../../partition/records';
import type { Runtime } from '../../partition/runtime';
import type { State } from '../../partition/state';
import { type BackgroundTask, every } from '../../partition/tasks/background-task';
import type { Editor } from '../edits/edit';
import { withoutUrls } from '../secrets/urls';

import { definitionsIn, readTableFile, tablesBeside } from './solution-folder';

/** Files are looked at, not watched: a mounted volume gives no notice, and may change by the swap of a link. */
const LOOK_EVERY_MS = SECOND_MS;

/** What stood in an edit's way, such as open sessions, may go by itself. */
const LOOKS_PER_RETRY = 10;

const CONSENT_ADVICE = 'In a provisioned file, "flush" and "allowLoss" go under "provisioning".';

/** What came of a file when it was last tried. */
interface Attempt {
  fingerprint: string;
  org: number;
  /** `scopedId(org, name)`, if it could be read and no other file has that solution. */
  solution?: string;
  fault?: string;
  mayPass?: boolean;
}

/** Changes when the definition or any of its tables does. */
async function fingerprintOf(path: string): Promise<string> {
  const marks = [path, ...(await tablesBeside(path))].map(async (file) => {
    const { ino, size, mtimeMs, ctimeMs } = await stat(file);
    return [file, ino, size, mtimeMs, ctimeMs];
  });
  return JSON.stringify(await Promise.all(marks));
}

/** Keeps the solutions of a folder as their files say. One that cannot be applied stays as it was, with a warning. */
export class Provisioning {
  /** By file name. */
  private readonly attempts = new Map<string, Attempt>();
  private folderFault: string | undefined;
  private lastSeen = new Map<string, string>();
  private looks = 0;
  private looking: Promise<void> | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly edit: Editor,
    private readonly folder: string | undefined
  ) {}

  /** Applies every file, and gives the background tasks that apply later changes. */
  async start(): Promise<BackgroundTask[]> {
    const { folder } = this;
    if (folder === undefined) {
      return [];
    }
    await this.look(folder);
    // Beside the loop, since an edit is a command of its own.
    const lookAgain = (): void => void (this.looking ??= this.look(folder).finally(() => (this.looking = undefined)));
    return [every(LOOK_EVERY_MS, lookAgain)];
  }

  /** Whether a file still stands for the solution that it once made. */
  backs(org: number, name: string, file: string): boolean {
    const isApplied = [...this.attempts.values()].some(({ solution }) => solution === scopedId(org, name));
    return isApplied || this.attempts.get(file)?.fault !== undefined;
  }

  warningsFor(state: State, org: number): string[] {
    const faults = [{ org: 1, fault: this.folderFault }, ...this.attempts.values()];
    const orphans = state
      .solutionsOf(org)
      .flatMap(({ record: { name, file } }) =>
        file === null || this.backs(org, name, file)
          ? []
          : `The solution "${name}" is no longer provisioned by ${file}. It runs as it was until the file is back, or it is deleted.`
      );
    return [...faults.flatMap((each) => (each.org === org ? (each.fault ?? []) : [])), ...orphans];
  }

  private async look(folder: string): Promise<void> {
    const paths = await this.list(folder);
    const seen = new Map<string, string>();
    for (const path of paths) {
      seen.set(basename(path), await fingerprintOf(path).catch((error: Error) => error.message));
    }
    [...this.attempts.keys()].filter((file) => !seen.has(file)).forEach((file) => this.attempts.delete(file));

    for (const path of paths) {
      const file = basename(path);
      const fingerprint = seen.get(file) as string;
      const earlier = this.attempts.get(file);
      // A file that is still being written may be valid as far as it goes.
      const isAtRest = this.looks === 0 || this.lastSeen.get(file) === fingerprint;
      const isDue = earlier?.fingerprint !== fingerprint || (earlier.mayPass && this.looks % LOOKS_PER_RETRY === 0);
      if (isAtRest && isDue) {
        const attempt = await this.apply(path, fingerprint);
        this.attempts.set(file, attempt);
        this.warn(attempt.fault, earlier?.fault);
      }
    }
    this.lastSeen = seen;
    this.looks += 1;
  }

  private async list(folder: string): Promise<string[]> {
    const earlier = this.folderFault;
    try {
      const paths = await definitionsIn(folder);
      this.folderFault = undefined;
      return paths;
    } catch (error) {
      this.folderFault = `The folder of provisioned solutions cannot be read: ${(error as Error).message}`;
      this.warn(this.folderFault, earlier);
      return [];
    }
  }

  private async apply(path: string, fingerprint: string): Promise<Attempt> {
    const { runtime, attempts } = this;
    const file = basename(path);
    const attempt: Attempt = { fingerprint, org: 1 };
    try {
      const made = [...(await runtime.state()).solutions.values()].find(({ record }) => record.file === file);
      attempt.org = made?.record.org ?? 1;
      const text = decodeText(await readFile(path));
      const read = readDefinition(text, runtime.context.sandbox);
      const { name, org = 1, provisioning } = read.definition;
      attempt.org = org;
      const [rival] =
        [...attempts].find(([other, each]) => other !== file && each.solution === scopedId(org, name)) ?? [];
      if (rival !== undefined) {
        throw new Error(`${rival} already defines the solution "${name}"`);
      }
      attempt.solution = scopedId(org, name);
      const tables = await Promise.all((await tablesBeside(path)).map(readTableFile));
      const { flush = false, allowLoss = [] } = provisioning ?? {};
      await this.edit(
        { org, name: `provisioning (${file})` },
        { ...read, text, tables, file, isAdmin: true, dryRun: false, flush, allows: ({ of }) => allowLoss.includes(of) }
      );
      return attempt;
    } catch (error) {
      const advice = error instanceof Problem && error.extensions.plan ? ` ${CONSENT_ADVICE}` : '';
      const fault = `The provisioned file ${file} was not applied: ${withoutUrls((error as Error).message)}${advice}`;
      return { ...attempt, fault, mayPass: refusalOf(error)?.status !== 400 };
    }
  }

  private warn(fault: string | undefined, earlier: string | undefined): void {
    if (fault !== undefined && fault !== earlier) {
      this.runtime.context.log.warn(fault);
    }
  }
}
