import { Problem } from '../../model/api/problem';
import { RequestFault } from '../../values/errors';

const STATUSES: Record<RequestFault['kind'], number> = {
  invalid: 400,
  notFound: 404,
  conflict: 409,
  unprocessable: 422,
};

/** The error as a Problem, if it is a refusal: its message is for the user, and nothing has changed. */
export function refusalOf(error: unknown): Problem | undefined {
  if (error instanceof RequestFault) {
    return new Problem(STATUSES[error.kind], error.message);
  }
  return error instanceof Problem ? error : undefined;
}
