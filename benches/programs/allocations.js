// allocations.js OBJECTS FILE: that many objects, allocated below thousands of different stacks and kept. FILE's name
// says whether to write a sampled .heapprofile or a tracked .heaptimeline.
'use strict';
const fs = require('fs');
const inspector = require('inspector');

const [objects, path] = process.argv.slice(2);
const HANDLERS = 12;
const DEPTH = 5;
const PER_TICK = 20_000;

let seed = 1;
function random(limit) {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return (seed >>> 8) % limit;
}

class Message {
  constructor(id) {
    this.text = `message ${id}`;
  }
}

const kept = (globalThis.kept = []);
const next = (depth) => (depth === 0 ? new Message(kept.length) : handlers[random(HANDLERS)](depth - 1));
const handlers = Array.from({ length: HANDLERS }, (_, index) =>
  new Function('next', `return function handler${index}(depth) { return next(depth); }`)(next));

const file = fs.openSync(path, 'w');
const session = new inspector.Session();
session.connect();

function sample() {
  session.post('HeapProfiler.startSampling', { samplingInterval: 128 });
  return () => session.post('HeapProfiler.stopSampling', (_, { profile }) => fs.writeSync(file, JSON.stringify(profile)));
}

function track() {
  session.on('HeapProfiler.addHeapSnapshotChunk', ({ params }) => fs.writeSync(file, params.chunk));
  session.post('HeapProfiler.startTrackingHeapObjects', { trackAllocations: true });
  return () => session.post('HeapProfiler.stopTrackingHeapObjects');
}

const finish = path.endsWith('.heapprofile') ? sample() : track();
(function tick() {
  for (let made = 0; made < PER_TICK; made++) kept.push(next(DEPTH));
  setTimeout(kept.length < objects ? tick : finish);
})();
