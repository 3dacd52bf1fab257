// The main thread keeps 5,000 objects and each of two workers its own number; a third has ended. Then it aborts.
'use strict';
const { Worker, isMainThread, parentPort, workerData } = require('worker_threads');
const { once } = require('events');

class Kept {}
globalThis.keep = Array.from({ length: isMainThread ? 5000 : workerData }, () => new Kept());

async function main() {
  const ended = new Worker(__filename, { workerData: 1 });
  await once(ended, 'message');
  await ended.terminate();
  for (const workerData of [777, 888]) await once(new Worker(__filename, { workerData }), 'message');
  setTimeout(process.abort, 100);
}

if (isMainThread) {
  main();
} else {
  setInterval(() => {}, 60000);
  parentPort.postMessage('ready');
}
