// Each task is raced against a shutdown that never comes, which then keeps every result.
'use strict';

class Report {
  constructor() {
    this.rows = new Array(150).fill(0);
  }
}

globalThis.shutdown = new Promise(() => {});

module.exports = async () => {
  for (let count = 0; count < 1000; count++) await Promise.race([Promise.resolve(new Report()), shutdown]);
};
