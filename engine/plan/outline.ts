import type { Traits } from '../model/functions/kind';

/** A function, as the plan sees it. */
export interface StepOutline {
  /** Outlasts a rename. */
  readonly id: string;
  readonly name: string;
  readonly traits: Traits;
  readonly function: { readonly reads: readonly string[]; readonly sets?: readonly string[] | undefined };
  /** Set if it has state, and so begins a stage. Messages for it go to this address, which also names that state. */
  readonly address: string | undefined;
}

/** How streams are joined, which is all that an operator may know of them. */
export interface Outline {
  /** Outlasts a rename. */
  readonly id: string;
  /** Where messages about its results and its rejected events go. */
  readonly address: string;
  readonly definition: { readonly time: { readonly field?: string | undefined } };
  readonly steps: readonly StepOutline[];
  /** The streams named by `from`. */
  readonly sources: readonly this[];
  /** For each of those, what coming from it adds to an item's way. That outlasts edits, and is empty for one at most. */
  readonly legs: readonly string[];
  readonly branches: readonly this[];
  /** The topologies that read it, each with the fields that it reads. */
  readonly readers: ReadonlyArray<{ readonly id: string; readonly fields: readonly string[] }>;
}
