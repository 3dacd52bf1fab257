// run.js PROGRAM snapshots     three rounds of PROGRAM's work, with a snapshot after each: 1.heapsnapshot and so on
// run.js PROGRAM ROUNDS        that many rounds, and then a core
// A program exports the function that does one round.
'use strict';
const v8 = require('v8');

const [program, mode] = process.argv.slice(2);
const round = require(`./${program}`);

async function main() {
  const writesSnapshots = mode === 'snapshots';
  for (let number = 1; number <= (writesSnapshots ? 3 : Number(mode)); number++) {
    await round();
    await new Promise(setImmediate);
    if (writesSnapshots) v8.writeHeapSnapshot(`${number}.heapsnapshot`);
  }
  if (writesSnapshots) process.exit();
  process.abort();
}

main();
