import { runInContext } from 'node:vm';

import { TestEnvironment } from 'jest-environment-node';

/** What hot loops use, and no test replaces. */
const BUILT_INS = `
  Array ArrayBuffer Atomics BigInt BigInt64Array Boolean Buffer DataView Error Float64Array Int8Array Int16Array Int32Array
  JSON Map Math Number Object Promise Reflect RegExp Set String Symbol Uint8Array Uint16Array Uint32Array WeakMap
  isFinite isNaN parseFloat parseInt
`;

/** In Jest's sandbox, each use of a global is a call into Node and through a proxy. A constant of the same name is not. */
export default class FastGlobalsEnvironment extends TestEnvironment {
  async setup() {
    await super.setup();
    runInContext(`const { ${BUILT_INS.trim().split(/\s+/).join()} } = globalThis;`, this.getVmContext());
  }
}
