// Makes objects of many types in memory that was full of pointers to one object, and aborts. V8 leaves some untagged
// fields as it finds them, so they then point to that object, which only `globalThis.bait` really holds.
//   node --expose-gc stale-words.js
'use strict';
const vm = require('vm');
const zlib = require('zlib');

class Bait {}
globalThis.bait = new Bait();
globalThis.keep = [];

// (func (export "run"))
const WASM = [0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 7, 7, 1, 3, 114, 117, 110, 0, 0, 10, 4, 1, 2, 0, 11];

const MAKERS = [
  () => [new ArrayBuffer(8), new ArrayBuffer(8, { maxByteLength: 16 }), new SharedArrayBuffer(8), Buffer.alloc(99)],
  () => [new Uint8Array(4), new Float64Array(400), new Uint8Array(400).subarray(1), new DataView(new ArrayBuffer(8), 1)],
  () => [new DataView(new ArrayBuffer(8, { maxByteLength: 16 })), new Uint8Array(4).buffer, Int32Array.of(1).slice()],
  () => [new Date(), /a(b)/g.exec('ab'), new RegExp('c' + keep.length), 'aa'.matchAll(/a/g), new Error('made')],
  () => [new Map([[1, 2]]), new Set([1]), new Map().keys(), new WeakMap([[keep, 1]]), [1.5].values(), 'a'[Symbol.iterator]()],
  () => globalThis.FinalizationRegistry && [new WeakRef(keep), new FinalizationRegistry(() => {})],
  () => [new Promise(() => {}).then(() => {}), (function* () {})(), (async function* () {})(), new Proxy({}, {})],
  () => [Symbol('made'), BigInt(keep.length) << 70n, Object(1), Math.max.bind(null, 1), Object.create(null)],
  () => [new Intl.NumberFormat(), new Intl.DateTimeFormat(), new Intl.Collator(), new Intl.Locale('en')],
  () => [new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(WASM)))],
  () => [new WebAssembly.Table({ element: 'anyfunc', initial: 1 }), new WebAssembly.Global({ value: 'i32' })],
  () => [vm.runInNewContext('({ get a() {} })'), eval(`(class { #a = ${keep.length}; static b() {} })`)],
  () => [zlib.createGzip(), new URL('a:b'), new TextDecoder()],
  () => [[1].values().map && [1].values().map(String), globalThis.DisposableStack && new DisposableStack()],
];

/** Arrays of pointers to the bait fill pages of both generations. A few others stay, so that the pages do. */
function litter() {
  const arrays = Array.from({ length: 4000 }, (_, index) => new Array(500).fill(index % 8 ? bait : 0));
  gc();
  keep.push(arrays.filter((array) => array[0] === 0));
}

for (let round = 0; round < 3; round++) {
  litter();
  gc();
  for (let index = 0; index < 20000; index++) new Array(500).fill(bait);
  for (let copy = 0; copy < 20; copy++) keep.push(MAKERS.map((make) => make()));
}
setTimeout(process.abort, 1);
