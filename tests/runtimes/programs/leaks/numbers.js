// Every latency is kept for a percentile. They are numbers, so there is no object for any of them.
'use strict';

globalThis.metrics = { latencies: [] };

module.exports = () => {
  for (let count = 0; count < 200_000; count++) metrics.latencies.push(Math.random());
};
