import type { Claim, Item, Origin, Start, Sites } from '../../batch/item';
import type { Via } from '../../batch/via';
import type { RevisionId } from '../../results/revision';
import { parseJson, stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';

/** What an item carries in case it is rejected. */
type Trail = Pick<Item, 'origin' | 'claims' | 'scope' | 'revision' | 'replaces' | 'via'>;

/** The JSON is null if nothing has changed the item. */
type SavedOrigin = readonly [
  stream: string,
  after: readonly string[],
  json: string | null,
  time: bigint | null,
  lateFrom: bigint | null,
];

export type SavedTrail = readonly [
  origin: SavedOrigin | null,
  claims: readonly Claim[] | null,
  scope: Sites | null,
  revision?: RevisionId | null,
  replaces?: readonly [key: string, time: bigint, isWithdrawn: boolean] | null,
  via?: Via,
];

/** Few items are rejected, so its JSON is parsed only if someone reads `data`. */
class LoadedOrigin implements Origin {
  private parsed: Fields | undefined;

  constructor(
    readonly start: Start,
    readonly json: string,
    readonly time: bigint | undefined,
    readonly lateFrom: bigint | undefined
  ) {}

  get data(): Fields {
    return (this.parsed ??= parseJson(this.json) as Fields);
  }
}

function saveOrigin(origin: Origin, current: Fields | string): SavedOrigin {
  const { start, time = null, lateFrom = null } = origin;
  const json =
    origin instanceof LoadedOrigin ? origin.json : origin.data === current ? null : stringifyJson(origin.data);
  return [start.stream, start.after, json, time, lateFrom];
}

function loadOrigin([stream, after, json, savedTime, savedLateFrom]: SavedOrigin, current: Fields): Origin {
  const [start, time, lateFrom] = [{ stream, after }, savedTime ?? undefined, savedLateFrom ?? undefined];
  return json === null ? { start, data: current, time, lateFrom } : new LoadedOrigin(start, json, time, lateFrom);
}

/** `current` is the item's data as it is now, which the caller stores. */
export function saveTrail(
  { origin, claims, scope, revision, replaces, via = '' }: Trail,
  current: Fields | string
): SavedTrail {
  const saved = [origin ? saveOrigin(origin, current) : null, claims ?? null, scope ?? null] as const;
  return revision || replaces || via
    ? [...saved, revision?.id ?? null, replaces ? [replaces.key, replaces.time, replaces.isWithdrawn] : null, via]
    : saved;
}

export function loadTrail(saved: SavedTrail | undefined, current: Fields): Trail {
  const [origin, claims, scope, id, replaces, via] = saved ?? [];
  return {
    origin: origin ? loadOrigin(origin, current) : undefined,
    claims: claims ?? undefined,
    scope: scope ?? undefined,
    revision: id ? { id } : undefined,
    replaces: replaces ? { key: replaces[0], time: BigInt(replaces[1]), isWithdrawn: replaces[2] } : undefined,
    via,
  };
}

export function viaIn(saved: SavedTrail | undefined): Via {
  return saved?.[5] ?? '';
}
