// timeline.js FILE: an allocation timeline in which 4,000 instances of Sample stay alive.
'use strict';
const fs = require('fs');
const inspector = require('inspector');

class Sample {}

const file = fs.openSync(process.argv[2], 'w');
const session = new inspector.Session();
session.connect();
session.on('HeapProfiler.addHeapSnapshotChunk', ({ params }) => fs.writeSync(file, params.chunk));
session.post('HeapProfiler.startTrackingHeapObjects', { trackAllocations: true });
globalThis.samples = Array.from({ length: 4000 }, () => new Sample());
session.post('HeapProfiler.stopTrackingHeapObjects');
