// Each connection subscribes to a bus and never unsubscribes.
'use strict';
const { EventEmitter } = require('events');

class Telemetry {
  constructor() {
    this.samples = new Array(200).fill(0);
  }
}

globalThis.bus = new EventEmitter().setMaxListeners(0);

function connect() {
  const telemetry = new Telemetry();
  bus.on('tick', function report() {
    return telemetry.samples.length;
  });
}

module.exports = () => {
  for (let count = 0; count < 1000; count++) connect();
};
