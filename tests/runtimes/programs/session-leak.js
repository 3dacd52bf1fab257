// node session-leak.js [COUNT]: leaks sessions, then aborts. The default gives a 235 MB core on Node 20.
class Session {
  constructor(id) {
    this.id = id;
    this.user = 'user-' + id;
    this.token = Buffer.from('tok' + id + 'x'.repeat(40)).toString('latin1');
    this.score = id + 0.5;
    this.tags = [id, id + 1, id + 2];
  }
}

class Needle {
  constructor() {
    this.secret = 'NEEDLE_VALUE';
  }
}

class Holder {
  constructor(needle) {
    this.needle = needle;
  }
}

globalThis.cache = new Map();
const count = Number(process.argv[2] || 500000);
for (let id = 0; id < count; id++) cache.set(id, new Session(id));
globalThis.holder = new Holder(new Needle());
globalThis.timer = setInterval(() => {}, 1e6);

function crashNow(request, status) {
  // With a second argument, it first writes a snapshot there and records how long that took.
  if (process.argv[3]) {
    const started = Date.now();
    require('v8').writeHeapSnapshot(process.argv[3]);
    require('fs').writeFileSync('snapshot-time.json', String((Date.now() - started) / 1000));
  }
  process.abort();
}

function handleRequest(request) {
  crashNow(request, 42);
}

setTimeout(function onTimer() {
  handleRequest({ url: '/boom', needle: holder.needle });
}, 1);
