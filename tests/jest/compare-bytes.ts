import { isUint8Array } from 'node:util/types';

// Jest compares bytes as it does objects, key by key, which takes seconds for a megabyte. It still explains a difference.
expect.addEqualityTesters([(a, b) => (isUint8Array(a) && isUint8Array(b) && Buffer.compare(a, b) === 0) || undefined]);
