// Holds one value of each sort, writes what util.inspect makes of each to expected.json, and aborts.
'use strict';
const util = require('util');

class Point {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
}
class Point3 extends Point {}
class Registry extends Map {}
class Account {
  #balance = 42;
}
class HttpError extends Error {}

const long = 'abcdefghij'.repeat(5);
const concatenated = long + process.pid + long;
const thin = ['thin', 'string', process.pid].join('-');
({})[thin] = 1;
const dictionary = { a: 1, b: 2, c: 3.5, d: 'four' };
delete dictionary.b;
const many = new Point(1.5, 2);
for (let index = 0; index < 14; index++) many['p' + index] = index + 0.25;
const sparse = [];
sparse[100000] = 'far';
const circular = { name: 'loop' };
circular.self = circular;
const rejected = Promise.reject(7);
rejected.catch(() => {});
const shrunk = new Map([[1, 'a'], [undefined, 'b'], [3, 'c']]);
shrunk.delete(1);
let chain = '';
for (let index = 0; index < 200000; index++) chain += index % 10;

function makeCounter(step) {
  let count = 10;
  const label = 'clicks';
  return function next() {
    return label + (count += step);
  };
}
function makeError() {
  return new HttpError('it broke');
}

const values = {
  smi: -42,
  double: 0.1,
  large: 1e21,
  negativeZero: -0,
  notANumber: NaN,
  nothing: undefined,
  nil: null,
  yes: true,
  bigInt: -(10n ** 30n),
  symbol: Symbol('mark'),
  latin: 'café',
  twoByte: 'héllo ✓ 😀',
  escapes: 'it\'s\n\x1b[31m\\',
  concatenated,
  sliced: long.slice(3, 40),
  thin,
  smis: [1, 2, 3],
  doubles: [1.5, , 2.5],
  holey: [, 'a', , , {}],
  frozen: Object.freeze([1, 'b']),
  sparse,
  nested: { a: { b: { c: { d: 1 } } }, list: [[[[]]]] },
  point: new Point(1.5, -2),
  point3: new Point3(1, 2),
  many,
  dictionary,
  indexed: { 0: 'zero', 'not an identifier': 1 },
  bare: Object.assign(Object.create(null), { a: 1 }),
  accessors: { get a() {}, set b(value) {}, get c() {}, set c(value) {} },
  circular,
  map: new Map([['k', { v: 1 }], [{ key: 1 }, 2]]),
  shrunk,
  registry: new Registry([[1, 2]]),
  set: new Set([1, 'two']),
  date: new Date(Date.UTC(2027, 0, 2, 3, 4, 5, 678)),
  invalidDate: new Date(NaN),
  farDates: [new Date(-8.64e15), new Date(-6.2e13), new Date(8.64e15)],
  regExp: /a+[/]b/gi,
  fulfilled: Promise.resolve('done'),
  pending: new Promise(() => {}),
  rejected,
  proxy: new Proxy({ a: 1 }, {}),
  bytes: new Uint8Array([1, 2, 255]),
  floats: new Float64Array(20).fill(0.5),
  int16: new Int16Array(new Int16Array([1, -2, 3]).buffer, 2),
  bigInts: new BigInt64Array([-1n]),
  buffer: Buffer.from('hello'),
  longBuffer: Buffer.alloc(60, 1),
  named: makeCounter,
  arrow: (() => () => {})(),
  asynchronous: async function load() {},
  generator: function* numbers() {},
  running: (function* () {})(),
  bound: makeCounter.bind(null),
  class: Point,
  subclass: Point3,
  boxed: new Number(3),
  sloppyArguments: Function('a', 'a = 5; return arguments')(1, 2),
};
const transferred = new Uint8Array(100).fill(1);
new (require('worker_threads').MessageChannel)().port1.postMessage(null, [transferred.buffer]);
values.detached = transferred;
if (ArrayBuffer.prototype.resize) {
  const resizable = new ArrayBuffer(8, { maxByteLength: 16 });
  values.outOfBounds = new Uint8Array(resizable, 0, 8).fill(5);
  values.tracking = new Uint8Array(resizable, 1);
  resizable.resize(4);
  values.growable = new Uint8Array(new SharedArrayBuffer(3, { maxByteLength: 16 })).fill(9);
}
globalThis.values = values;

// Where heapgrok shows more than util.inspect does, or where that differs between versions of Node.
globalThis.others = {
  surrogate: 'a\ud800z',
  account: new Account(),
  weakMap: new WeakMap([[values.point, 'meta']]),
  counter: makeCounter(5),
  unread: makeError(),
  read: makeError(),
  paused: (function* steps(held) { yield held; })(new Account()),
  symbolic: { [Symbol('key')]: 1 },
  arrayBuffer: new Uint8Array(100).fill(7).buffer,
  external: Buffer.alloc(1100000, 'external ').toString('latin1'),
  chain,
};

// Inspecting flattens strings, so it is given copies that the kept ones do not share.
const forInspecting = { ...values, concatenated: [long, process.pid, long].join('') };
const expected = { stack: others.read.stack, values: {} };
for (const [name, value] of Object.entries(forInspecting)) {
  expected.values[name] = util.inspect(value, { breakLength: Infinity, compact: true, showProxy: true });
}
require('fs').writeFileSync('expected.json', JSON.stringify(expected));
process.abort();
