// odd-heaps.js KIND COUNT FILE: a snapshot of a heap of an extreme shape.
'use strict';

class Link {
  constructor(previous) {
    this.previous = previous;
    this.next = null;
    if (previous) previous.next = this;
  }
}

const [kind, count, file] = process.argv.slice(2);
const kinds = {
  list() {
    const head = new Link(null);
    let tail = head;
    for (let made = 1; made < count; made++) tail = new Link(tail);
    return { head, tail };
  },
  concatenation() {
    let text = 'a start that is long enough';
    for (let made = 0; made < count; made++) text += made;
    return { text };
  },
  // Its pages are never touched, so it takes no memory.
  buffer: () => ({ huge: new ArrayBuffer(5 * 2 ** 30) }),
};
globalThis.kept = kinds[kind]();
require('v8').writeHeapSnapshot(file);
