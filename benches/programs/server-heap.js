// server-heap.js USERS FILE...: a heap like a server's. For each FILE it gains that many users and writes a snapshot.
// On Node 24, 300 users make 6 MB and 175,000 make about 445 MB.
'use strict';
const { EventEmitter } = require('events');
const v8 = require('v8');

let seed = 1;
function random(limit) {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return (seed >>> 8) % limit;
}

class User {
  constructor(id) {
    Object.assign(this, { id, name: `user-${id}`, email: `u${id}@example.test`, friends: [], score: id + 0.5 });
  }
}

class Session {
  constructor(user) {
    this.user = user;
    this.token = (user.id * 2654435761).toString(36) + random(1e7).toString(16);
    this.opened = new Date(1.7e12 + user.id);
    this.tags = new Set(['all', `tag${random(50)}`]);
  }
}

class CacheEntry {
  constructor(key, value, next) {
    Object.assign(this, { key, value, previous: null, next });
    if (next) next.previous = this;
  }
}

class Folder {
  constructor(parent) {
    this.parent = parent;
    this.children = [];
    parent?.children.push(this);
  }
}

const app = {
  users: [],
  sessions: new Map(),
  cache: { entries: new Map(), newest: null },
  visits: new WeakMap(),
  bus: new EventEmitter().setMaxListeners(0),
  extras: [],
  folders: [new Folder(null)],
};
globalThis.app = app;

function orderOf(id) {
  const item = () => ({ sku: `SKU-${random(5000)}`, quantity: random(9), price: random(9999) + 0.25 });
  const note = `héllo ✓ order ${id} ${'x'.repeat(random(80))}`;
  return JSON.parse(JSON.stringify({ id, status: 'shipped-to-the-customer', note, items: [item(), item()] }));
}

function addUser(id) {
  const user = new User(id);
  const session = new Session(user);
  const order = orderOf(id);
  app.users.push(user);
  for (let friend = 0; friend < 3; friend++) user.friends.push(app.users[random(id + 1)]);
  app.sessions.set(session.token, session);
  app.cache.newest = new CacheEntry(`k${id}`, order, app.cache.newest);
  app.cache.entries.set(app.cache.newest.key, app.cache.newest);
  app.folders.push(new Folder(app.folders[random(app.folders.length)]));
  if (id % 2 === 0) app.visits.set(session, { hits: id, path: `/api/${id}` });
  if (id % 4 === 0) {
    const recent = new Array(20).fill(id);
    app.bus.on(`event${id % 64}`, () => recent.length + user.id);
  }
  if (id % 20 === 0) {
    const pending = new Promise((resolve) => { session.done = resolve; }).then(() => order);
    app.extras.push(Buffer.alloc(256 + random(2048)), new WeakRef(user), pending);
  }
}

const [users, ...files] = process.argv.slice(2);
for (const file of files) {
  for (let added = 0; added < users; added++) addUser(app.users.length);
  v8.writeHeapSnapshot(file);
}
