// Each job starts a heartbeat and never clears it.
'use strict';

class Job {
  constructor() {
    this.log = new Array(150).fill('queued');
    setInterval(() => this.log.push('alive'), 3_600_000);
  }
}

module.exports = () => {
  for (let count = 0; count < 1000; count++) new Job();
};
