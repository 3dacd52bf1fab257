// assorted-heap.cjs BEFORE AFTER: two snapshots of a heap with something for each of DevTools' rules.
'use strict';
const { EventEmitter } = require('events');
const v8 = require('v8');

class Account {
  constructor(id, friend) {
    this.name = `account-${id}`;
    this.friend = friend;
    this.tags = new Set(['all', `tag-${id % 7}`]);
  }
}

// Another class of the same name.
const OtherAccount = (() => class Account {})();

const app = {
  accounts: new Map(),
  notes: new WeakMap(),
  moreNotes: new WeakMap(),
  bus: new EventEmitter().setMaxListeners(0),
  records: [],
  numbers: [],
};
globalThis.app = app;

function add(id) {
  const account = new Account(id, app.accounts.get(`k${id - 3}`));
  const note = { text: `note on ${account.name}`, buffer: new ArrayBuffer(64) };
  app.accounts.set(`k${id}`, account);
  app.notes.set(account, note);
  app.moreNotes.set(account.tags, id % 2 ? note : 'a value\nof two lines');
  app.bus.on('tick', function report() { return account; }.bind(null, {}));
  app.records.push(
    JSON.parse(`{"status": "on its way to the customer", "a,b": {}, "é${id % 3}": [], "own${id}": {}}`),
    { account, other: new OtherAccount(), pattern: new RegExp(`r${id}`), pending: new Promise(() => {}) },
    `${'long '.repeat(300)}${id}`.slice(5, 1200),
  );
  app.numbers.push(id);
}

const [before, after] = process.argv.slice(-2);
for (let id = 0; id < 400; id++) add(id);
v8.writeHeapSnapshot(before);
for (let id = 400; id < 700; id++) add(id);
app.records.splice(0, 150);
v8.writeHeapSnapshot(after);
