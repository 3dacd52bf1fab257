// A cache that evicts, listeners that are removed and timers that are cleared.
'use strict';
const { EventEmitter } = require('events');

const CAPACITY = 500;
globalThis.cache = new Map();
globalThis.bus = new EventEmitter();

let key = 0;
module.exports = async () => {
  for (let count = 0; count < 5000; count++) {
    const entry = { values: new Array(50).fill(key) };
    cache.set(`key-${key++}`, entry);
    if (cache.size > CAPACITY) cache.delete(cache.keys().next().value);
    const timer = setTimeout(() => entry, 60_000);
    bus.once('done', () => clearTimeout(timer));
    bus.emit('done');
    await entry;
  }
};
