import { buffer } from 'node:stream/consumers';

import { ZipFile } from 'yazl';

/** Made by another library than the one that reads it. A path that ends in "/" is a folder. */
export function zipOf(files: Record<string, string | Buffer>, options = {}) {
  const zip = new ZipFile();
  for (const [path, content] of Object.entries(files)) {
    if (path.endsWith('/')) {
      zip.addEmptyDirectory(path);
    } else {
      zip.addBuffer(Buffer.from(content), path, options);
    }
  }
  zip.end();
  return buffer(zip.outputStream);
}
