/** Names an event to a `deduplicate`: its id, and on event time its time. One with no time stands for any. */
export function idKey(id: string, time: bigint | undefined): string {
  return `${time ?? ''} ${id}`;
}

export function idIn(key: string): string {
  return key.slice(key.indexOf(' ') + 1);
}

export function timeIn(key: string): bigint | undefined {
  return key.startsWith(' ') ? undefined : BigInt(key.slice(0, key.indexOf(' ')));
}
