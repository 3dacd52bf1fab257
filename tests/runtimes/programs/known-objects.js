// Makes objects whose fates are known, writes V8's own statistics to spaces.json, and aborts.
//   node known-objects.js             with no GC of its own
//   node --expose-gc … gc             after forced GCs
//   node … snapshot                   after writing heap.heapsnapshot
//   node … oom                        runs out of memory
//   node … busy                       allocates until it gets a signal
//   node … idle                       serves HTTP on the loopback address and waits
'use strict';
const fs = require('fs');
const v8 = require('v8');
const mode = process.argv[2];

class Kept {
  constructor(id) {
    this.id = id;
    this.name = 'k' + id;
  }
}
class Dropped {
  constructor(id) {
    this.id = id;
  }
}
class OfLiveKey {}
class OfDeadKey {}
class WeaklyHeld {}
class Captured {}
class InMap {
  constructor(id) {
    this.values = new Array(50).fill(id + 0.5);
  }
}
class WithBuffer {
  constructor() {
    this.bytes = new Uint8Array(1000000);
  }
}
class Filler {
  constructor(previous) {
    this.previous = previous;
  }
}

globalThis.keep = [];
globalThis.app = { weak: new WeakMap(), refs: [], map: new Map(), buffers: [] };

function fill() {
  for (let id = 0; id < 100000; id++) keep.push(new Kept(id));
  for (let id = 0; id < 1000; id++) app.map.set('k' + id, new InMap(id));
  for (let id = 0; id < 300; id++) app.weak.set(keep[id], new OfLiveKey());
  for (let id = 0; id < 5; id++) app.buffers.push(new WithBuffer());
  const secret = new Captured();
  app.reveal = () => secret;
}

// All are alive until this returns, so that no GC has freed any by the time of the dump.
function drop() {
  const dropped = [];
  for (let id = 0; id < 50000; id++) dropped.push(new Dropped(id));
  for (let id = 0; id < 200; id++) app.weak.set(dropped[id], new OfDeadKey());
  if (globalThis.WeakRef) for (let id = 0; id < 100; id++) app.refs.push(new WeakRef(new WeaklyHeld()));
  return dropped.length;
}

function churn(ring, next) {
  for (let id = 0; id < 20000; id++) ring[next++ % ring.length] = new Filler('text ' + id);
  setImmediate(churn, ring, next);
}

function finish() {
  if (mode === 'oom') for (app.chain = null; ; ) app.chain = new Filler(app.chain);
  if (mode === 'busy') {
    churn(new Array(200000).fill(null), 0);
    return console.log('ready');
  }
  if (mode === 'idle') {
    setInterval(function heartbeat() {}, 60000);
    return require('http').createServer().listen(0, '127.0.0.1', () => console.log('ready'));
  }
  if (mode === 'gc') for (let round = 0; round < 3; round++) gc();
  if (mode === 'snapshot') v8.writeHeapSnapshot('heap.heapsnapshot');
  // Twice, so that compiling what it takes is not part of the difference.
  for (let round = 0; round < 2; round++) fs.writeFileSync('spaces.json', JSON.stringify(v8.getHeapSpaceStatistics()));
  process.abort();
}

fill();
// A WeakRef keeps its target until the end of the task that made it.
setTimeout(() => {
  drop();
  setTimeout(finish, 1);
}, 1);
