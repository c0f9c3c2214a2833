/** The way that an item has come since its start: the `legs` that it has taken, in order. Mostly it is empty. */
export type Via = string;
