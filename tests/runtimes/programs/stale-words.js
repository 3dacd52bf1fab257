// Makes objects of many types in memory that was full of pointers to one object, and aborts. V8 leaves some untagged
// fields as it finds them, so they then point to that object, which only `globalThis.bait` really holds.
//   node --expose-gc stale-words.js
'use strict';
const vm = require('vm');
const zlib = require('zlib');

class Bait {}
globalThis.bait = new Bait();
globalThis.keep = [];

/** The function `f` of a module with these types, of which the last is its own. None if this V8 lacks one. */
function wasmFunction(types, code) {
  const section = (id, bytes) => [id, bytes.length, ...bytes];
  const bytes = Uint8Array.from([
    ...[0, 97, 115, 109, 1, 0, 0, 0],
    ...section(1, [types.length, ...types.flat()]),
    ...section(3, [1, types.length - 1]),
    ...section(7, [1, 1, 102, 0, 0]),
    ...section(10, [1, code.length + 2, 0, ...code, 11]),
  ]);
  return WebAssembly.validate(bytes) ? new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports.f : undefined;
}
const NUMBER_TO_ANY = [96, 1, 127, 1, 110];
const wasmStruct = (fields) => wasmFunction([[95, fields, ...Array(fields).fill([127, 0]).flat()], NUMBER_TO_ANY], [
  ...Array(fields).fill([32, 0]).flat(), 251, 0, 0,
]);
const wasmArray = (element) => wasmFunction([[94, element, 1], NUMBER_TO_ANY], [32, 0, 251, 7, 0]);

const MAKERS = [
  () => [new ArrayBuffer(8), new ArrayBuffer(8, { maxByteLength: 16 }), new SharedArrayBuffer(8), Buffer.alloc(99)],
  () => [new Uint8Array(4), new Float64Array(400), new Uint8Array(400).subarray(1), new DataView(new ArrayBuffer(8), 1)],
  () => [new DataView(new ArrayBuffer(8, { maxByteLength: 16 })), new Uint8Array(4).buffer, Int32Array.of(1).slice()],
  () => [new Date(), /a(b)/g.exec('ab'), new RegExp('c' + keep.length), 'aa'.matchAll(/a/g), new Error('made')],
  () => [new Map([[1, 2]]), new Set([1]), new Map().keys(), new WeakMap([[keep, 1]]), [1.5].values(), 'a'[Symbol.iterator]()],
  () => [new WeakRef(keep), new FinalizationRegistry(() => {})],
  () => [new Promise(() => {}).then(() => {}), (function* () {})(), (async function* () {})(), new Proxy({}, {})],
  () => [Symbol('made'), BigInt(keep.length) << 70n, Object(1), Math.max.bind(null, 1), Object.create(null)],
  () => [new Intl.NumberFormat(), new Intl.DateTimeFormat(), new Intl.Collator(), new Intl.Locale('en')],
  () => [wasmFunction([[96, 0, 0]], []), wasmStruct(1 + (keep.length % 9))?.(7), wasmArray(120)?.(keep.length), wasmArray(111)?.(3)],
  () => [new WebAssembly.Table({ element: 'anyfunc', initial: 1 }), new WebAssembly.Global({ value: 'i32' })],
  () => [vm.runInNewContext('({ get a() {} })'), eval(`(class { #a = ${keep.length}; static b() {} })`)],
  () => [zlib.createGzip(), new URL('a:b'), new TextDecoder()],
  () => [[1].values().map?.(String), globalThis.DisposableStack && new DisposableStack()],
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
