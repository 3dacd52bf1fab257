// Spins in the main thread and in two workers, and says when all three have been at it for a while.
'use strict';
const fs = require('fs');
const { Worker, isMainThread, workerData } = require('worker_threads');

function step(sum) {
  return (sum * 31 + 7) % 1000003;
}

// Each thread marks its own cell, and a third worker watches for the marks.
function spin(marks, own) {
  let sum = 0;
  for (let turn = 0; ; turn++) {
    sum = step(sum);
    if (turn === 1e6) marks[own] = 1;
  }
}

function inMainThread(marks) {
  spin(marks, 0);
}

function inWorker({ marks, own }) {
  spin(marks, own);
}

if (isMainThread) {
  const marks = new Int32Array(new SharedArrayBuffer(12));
  new Worker(__filename, { workerData: { marks, own: 1 } });
  new Worker(__filename, { workerData: { marks, own: 2 } });
  new Worker(__filename, { workerData: { marks } }).on('online', () => setTimeout(() => inMainThread(marks), 1));
} else if (workerData.own) {
  inWorker(workerData);
} else {
  const nap = new Int32Array(new SharedArrayBuffer(4));
  while (workerData.marks.includes(0)) Atomics.wait(nap, 0, 0, 10);
  fs.writeSync(1, 'ready\n');
  Atomics.wait(nap, 0, 0);
}
