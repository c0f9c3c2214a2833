import { MemoryBudget } from './budget';
import { MIB, defaultMemoryBytes } from './limits';

function fillState(memory: MemoryBudget, org: number) {
  const bytes = memory.roomForInput(org);
  memory.countState(org, bytes);
  return bytes / MIB;
}

it('gives one organisation most of the memory, and leaves some for each that follows', () => {
  const memory = new MemoryBudget({ memoryMb: 1000 });
  const taken = [1, 2, 3, 4].map((org) => Math.round(fillState(memory, org)));
  expect(taken).toEqual([810, 97, 12, 9]);
});

it('has room for work however much the state takes, and for another organisation’s too', () => {
  const memory = new MemoryBudget({ memoryMb: 100 });
  memory.countState(1, 200 * MIB);
  const export1 = memory.reserve(1, 'This export', 7 * MIB);
  expect(() => export1.grow(MIB)).toThrow(expect.objectContaining({ status: 503 }));
  memory.reserve(2, 'This export', 2 * MIB);
  export1.release();
  expect([memory.usedBytes(1), memory.usedBytes()]).toEqual([200 * MIB, 202 * MIB]);
});

it('says that work is too large if it would not fit an empty engine', () => {
  expect(() => new MemoryBudget({ memoryMb: 100 }).reserve(1, 'This export', 90 * MIB)).toThrow(
    expect.objectContaining({ status: 413, message: expect.stringMatching(/^This export needs 90 MiB/) })
  );
});

it.each([
  [128, 32],
  [512, 89],
  [8192, 3161],
])('takes for a machine of %d MiB a limit of %d', (machine, limit) => {
  expect(defaultMemoryBytes(machine * MIB) / MIB).toBe(limit);
});
