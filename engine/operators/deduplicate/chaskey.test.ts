import { Chaskey } from './chaskey';

// The reference implementation's vectors: the first 8 bytes of the tag of the message 00 01 02 …
test.each([
  [0, 'dd3e1849d6824555'],
  [4, '4cf04960099949f3'],
  [8, '412d98ed936d4ab2'],
  [12, '7a7912c1999eae81'],
  [16, 'd13970d7be9b2350'],
  [20, 'f9932237ff05e831'],
  [32, 'b465c2412610bf84'],
  [40, 'f0f7815ee6f3d516'],
  [60, 'fd155a40df15f630'],
])('the digest of %i bytes is that of Chaskey-12', (length, tag) => {
  const chaskey = new Chaskey(Int32Array.of(0x33221100, 0x77665544, 0xbbaa9988, 0xffeeddcc));
  const message = new Int32Array(Uint8Array.from({ length: 68 }, (_, at) => at - 4).buffer);
  const digest = new Int32Array(4);
  chaskey.digest(message, 1, 1 + length / 4, digest, 0);
  expect(Buffer.from(digest.buffer).toString('hex', 0, 8)).toBe(tag);
});
