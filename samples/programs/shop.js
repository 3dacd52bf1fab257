// A shop that never forgets a session.
//   node shop.js abort            serves 2,000 visitors, then aborts
//   node shop.js snapshot FILE    serves them and writes a heap snapshot
//   node shop.js oom              serves visitors until the heap is full
'use strict';

class User {
  constructor(id) {
    this.id = id;
    this.name = `user-${id}`;
    this.credit = id + 0.5;
  }
}

class Session {
  constructor(user) {
    this.user = user;
    this.opened = new Date(Date.UTC(2027, 0, 1) + user.id * 1000);
    this.basket = [{ sku: `SKU-${user.id % 50}`, quantity: 1 + (user.id % 3) }];
    this.history = new Array(100).fill(user.id);
  }
}

// Made for every visit and dropped at once: garbage.
class Receipt {
  constructor(session) {
    this.total = session.basket.length;
  }
}

globalThis.app = { name: 'café ☕', sessions: new Map(), logo: Buffer.alloc(100_000, 'logo') };

function serve(id) {
  const session = new Session(new User(id));
  app.sessions.set(`k${id}`, session);
  return new Receipt(session);
}

function checkOut(order) {
  process.abort();
}

function handleRequest(request) {
  checkOut({ url: request.url, total: 42 });
}

const [mode, file] = process.argv.slice(2);
setInterval(function heartbeat() {}, 60_000);
setTimeout(function onTimer() {
  for (let id = 0; mode === 'oom' || id < 2000; id++) serve(id);
  if (mode === 'abort') handleRequest({ url: '/checkout' });
  require('v8').writeHeapSnapshot(file);
  process.exit();
}, 1);
