import { parseObject } from './json';
import { ApiError, downloadHref } from './request';

/** Unlike a link to the file, this can tell why the engine refused. */
export async function requestFile(path: string): Promise<Blob> {
  const response = await fetch(downloadHref(path, {}));
  if (!response.ok) {
    const { detail, message } = parseObject(await response.text()) ?? {};
    throw new ApiError(
      response.status,
      String(detail ?? message ?? `The request failed with status ${response.status}.`)
    );
  }
  return response.blob();
}
