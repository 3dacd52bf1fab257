// node deaths.js WAY [ADDON]: dies in that way, from inside `handleRequest`.
'use strict';

class Order {
  constructor(id) {
    this.id = id;
    this.lines = new Array(50).fill(id);
  }
}

const ways = {
  abort() {
    process.abort();
  },
  // With --max-old-space-size.
  leak() {
    globalThis.orders = [];
    for (let id = 0; ; id++) globalThis.orders.push(new Order(id));
  },
  // With --abort-on-uncaught-exception.
  raise() {
    throw new TypeError('the basket is not iterable');
  },
  // With --abort-on-uncaught-exception and --unhandled-rejections=strict.
  reject() {
    Promise.reject(new RangeError('too many lines'));
  },
  // With --abort-on-uncaught-exception, V8 stops it; with a --stack-size beyond the real stack, the kernel does.
  recurse() {
    const ping = (depth) => pong(depth + 1) + 1;
    const pong = (depth) => ping(depth + 1) + 1;
    ping(0);
  },
  // With --allow-natives-syntax: V8 checks that the argument is a string.
  failV8Check() {
    new Function('%AbortJS(1)')();
  },
  // Node checks that the argument is a number.
  failNodeCheck() {
    const { TCP } = process.binding('tcp_wrap');
    new TCP('not a socket type');
  },
  // The addon runs its fault as it is loaded.
  loadAddon() {
    process.dlopen({ exports: {} }, process.argv[3]);
  },
  // Says when it is ready to be dumped or signalled.
  spin() {
    require('fs').writeSync(1, 'ready\n');
    for (;;);
  },
};

function handleRequest(way) {
  ways[way]();
}

setTimeout(function onTimer() {
  handleRequest(process.argv[2]);
}, 1);
