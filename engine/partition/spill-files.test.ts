import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { spillSpaceIn } from './spill-files';

test('a spill file says when the disk refuses it, goes on afterwards, and has no name', () => {
  const folder = mkdtempSync(join(tmpdir(), 'weir-'));
  const warnings = [];
  const file = spillSpaceIn(folder, { spillAboveKb: 0 }, (message) => warnings.push(message)).create();
  rmSync(folder, { recursive: true });
  expect(file.append(Uint8Array.of(9))).toBe(false);
  expect(warnings).toEqual([expect.stringContaining('takes no spill file: ENOENT')]);

  mkdirSync(folder);
  expect([file.append(Uint8Array.of(1, 2)), file.append(Uint8Array.of(3))]).toEqual([true, true]);
  const read = new Uint8Array(2);
  file.read(1, read);
  expect([[...read], readdirSync(folder)]).toEqual([[2, 3], []]);
  expect(() => file.read(2, read)).toThrow('ends before byte 4');
  file.close();
  rmSync(folder, { recursive: true });
});
