import type { ApiError } from '../../../data/request';

/** A refusal with its faults as the message, for a view that has no text in which to show their lines. */
export function withFaults(error: ApiError): Error {
  return error.errors.length > 0 ? new Error(error.errors.map(({ message }) => message).join('; ')) : error;
}
