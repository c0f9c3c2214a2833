const COMMA = 0x2c;
const OPEN_BRACKET = 0x5b;
const OPEN_BRACE = 0x7b;

/** The memory that one read holds. */
export interface Allowance {
  /** How much more it could take just now. */
  readonly room: number;
  /** Comes before the bytes are used, and throws a refusal if there is no room for them. */
  take(bytes: number): void;
  give(bytes: number): void;
}

/** For work that is over before anything else runs. */
export function checkRoom(memory: Allowance, bytes: number): void {
  memory.take(bytes);
  memory.give(bytes);
}

/** Gives back whatever the work has taken. */
export function briefly(memory: Allowance, work: (memory: Allowance) => void): void {
  let held = 0;
  work({
    room: memory.room,
    take(bytes) {
      memory.take(bytes);
      held += bytes;
    },
    give(bytes) {
      memory.give(bytes);
      held -= bytes;
    },
  });
  memory.give(held);
}

/** About the most that JSON takes once it is parsed: a list of empty objects swells twenty times. */
export function parsedBytes(json: string): number {
  let bytes = 2 * json.length;
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    bytes += code === OPEN_BRACE || code === OPEN_BRACKET ? 64 : code === COMMA ? 24 : 0;
  }
  return bytes;
}
