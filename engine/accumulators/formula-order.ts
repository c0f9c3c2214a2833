/**
 * Compiles each formula once, and gives them in an order in which each comes after those that it uses. `compile` gives
 * undefined for a name that is no formula. `loopFault` gets the formula that needs itself, and how: `a → b → a`.
 */
export function inFormulaOrder<Compiled extends { readonly uses: readonly string[] }>(
  names: readonly string[],
  compile: (name: string) => Compiled | undefined,
  loopFault: (name: string, loop: string) => Error
): Compiled[] {
  const ordered = new Map<string, Compiled>();

  function visit(name: string, users: readonly string[]): void {
    if (users.includes(name)) {
      throw loopFault(name, [...users.slice(users.indexOf(name)), name].join(' → '));
    }
    const formula = ordered.has(name) ? undefined : compile(name);
    if (formula) {
      formula.uses.forEach((used) => visit(used, [...users, name]));
      ordered.set(name, formula);
    }
  }

  names.forEach((name) => visit(name, []));
  return [...ordered.values()];
}
