// node --allow-natives-syntax tiers.js TIER [deoptimised]: aborts under calls that run in that tier, having written
// what V8 says of those calls to trace.json.
'use strict';
const fs = require('fs');

const [tier, twist] = process.argv.slice(2);

function trace() {
  Error.stackTraceLimit = Infinity;
  Error.prepareStackTrace = (_, sites) => sites.map((site) => ({
    function: site.getFunctionName(),
    file: site.getFileName(),
    line: site.getLineNumber(),
    column: site.getColumnNumber(),
  }));
  return new Error().stack;
}

function die() {
  if (twist === 'deoptimised') %DeoptimizeFunction(checkOut);
  // The trace is of this line, so it leaves out its own two frames.
  fs.writeFileSync('trace.json', JSON.stringify(trace().slice(2)));
  process.abort();
}
%NeverOptimizeFunction(die);

class Basket {
  constructor(count, isLast) {
    this.count = count;
    if (isLast) die();
  }
}

function pack(count, isLast) {
  return new Basket(count + 1, isLast).count;
}

const till = {
  charge(order, isLast) {
    let total = 0;
    order.lines.forEach(function addLine(line) {
      total += pack(line, isLast);
    });
    return total + 100000;
  },
};

function checkOut(order, note, isLast) {
  const label = `${note} café ☕`;
  return till.charge(order, isLast) + label.length;
}

const order = { id: 7, lines: [41] };
const functions = [checkOut, till.charge, pack, Basket];
const compilers = {
  ignition: null,
  sparkplug: '%CompileBaseline(f)',
  maglev: '%OptimizeMaglevOnNextCall(f)',
  turbofan: '%OptimizeFunctionOnNextCall(f)',
};

setTimeout(function onTimer() {
  // Warm up the fatal branch too, or the compilers leave it out.
  const realDie = die;
  die = function standIn() {};
  %NeverOptimizeFunction(die);
  for (const f of functions) %PrepareFunctionForOptimization(f);
  for (let round = 0; round < 30; round++) {
    checkOut(order, 'warm', round % 2 === 0);
    if (round === 10) die = function otherStandIn() {};
  }
  if (compilers[tier]) (tier === 'sparkplug' ? functions : [checkOut]).forEach(new Function('f', compilers[tier]));
  checkOut(order, 'warm', false);
  die = realDie;
  checkOut(order, 'gift', true);
}, 1);
