// Makes objects whose fates and values are known, with nothing but the language itself. `start` then spins, three calls
// deep, until the process is dumped.
'use strict';

class Kept {
  constructor(id) {
    this.id = id;
    this.name = 'k' + id;
    this.ratio = id + 0.5;
  }
}
class Dropped {
  constructor(id) {
    this.id = id;
  }
}
class OfLiveKey {}
class OfDeadKey {}
class Captured {}
class InMap {
  constructor(id) {
    this.values = new Array(50).fill(id + 0.5);
  }
}
class WithBuffer {
  constructor() {
    this.bytes = new Uint8Array(1000000).fill(7);
  }
}
class Account {
  #balance = 42;
}
class Registry extends Map {}
class HttpError extends Error {}

function makeCounter(step) {
  let count = 10;
  return function next() {
    return (count += step);
  };
}

function makeValues() {
  const long = 'abcdefghij'.repeat(5);
  const dictionary = { a: 1, b: 2, c: 3.5 };
  delete dictionary.b;
  const sparse = [];
  sparse[100000] = 'far';
  const many = {};
  for (const name of 'abcdefg') many[name] = name;
  const rejected = Promise.reject(7);
  rejected.catch(() => {});
  return {
    smi: -42,
    beyondSmi: 2 ** 30,
    double: 0.1,
    oddballs: [undefined, null, true, false],
    bigInt: -(10n ** 30n),
    symbol: Symbol('mark'),
    twoByte: 'héllo ✓',
    concatenated: long.slice(0, 20) + keep.length,
    sliced: long.slice(3, 20),
    doubles: [1.5, , 2.5],
    holey: [, 'a'],
    sparse,
    dictionary,
    many,
    accessors: { get a() {}, set b(value) {} },
    account: new Account(),
    map: new Map([['k', { v: 1 }]]),
    registry: new Registry([[1, 2]]),
    set: new Set([1, 'two']),
    date: new Date(Date.UTC(2027, 0, 2, 3, 4, 5, 678)),
    regExp: /a+b/gi,
    fulfilled: Promise.resolve('done'),
    rejected,
    proxy: new Proxy({ a: 1 }, {}),
    bytes: new Uint8Array([1, 2, 255]),
    int16: new Int16Array(new Int16Array([1, -2, 3]).buffer, 2),
    counter: makeCounter(5),
    bound: makeCounter.bind(null),
    class: Registry,
    boxed: new Number(3),
    errors: [new HttpError('it broke')],
  };
}

function fill() {
  globalThis.keep = [];
  globalThis.app = { weak: new WeakMap(), map: new Map(), buffers: [] };
  for (let id = 0; id < 100000; id++) keep.push(new Kept(id));
  for (let id = 0; id < 1000; id++) app.map.set('k' + id, new InMap(id));
  for (let id = 0; id < 300; id++) app.weak.set(keep[id], new OfLiveKey());
  for (let id = 0; id < 5; id++) app.buffers.push(new WithBuffer());
  const secret = new Captured();
  app.reveal = () => secret;
  globalThis.values = makeValues();
}

function drop() {
  const dropped = [];
  for (let id = 0; id < 50000; id++) dropped.push(new Dropped(id));
  for (let id = 0; id < 200; id++) app.weak.set(dropped[id], new OfDeadKey());
}

function inner(kept) {
  for (let sum = 0; ; ) app.sum = sum = (sum + kept.id) & 0xffff;
}
function middle(kept) {
  return inner(kept) + 1;
}
function outer() {
  return middle(keep[7]) + 1;
}

globalThis.start = () => {
  if (globalThis.console) console.log('ready');
  outer();
};

fill();
drop();
if (globalThis.setTimeout) setTimeout(start, 1);
