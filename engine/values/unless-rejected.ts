import { asRejection } from './errors';

/** For data that is already held, or derived: there is no event left to reject, so a Rejection gives nothing. */
export function unlessRejected<Outcome>(attempt: () => Outcome): Outcome | undefined {
  try {
    return attempt();
  } catch (error) {
    asRejection(error);
    return undefined;
  }
}
