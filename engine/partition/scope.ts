/** What a command or a read concerns: one solution, or else all that an organisation has. */
export interface Scope {
  org: number;
  solution?: string | undefined;
}

/** For what belongs to no organisation's solutions, such as tokens and secrets. */
export const ENGINE_SCOPE: Scope = { org: -1 };

export function scopeOf({ record }: { record: { org: number; name: string } }): { org: number; solution: string } {
  return { org: record.org, solution: record.name };
}

export function keyOf({ org, solution = '' }: Scope): string {
  return `${org}/${solution}`;
}
