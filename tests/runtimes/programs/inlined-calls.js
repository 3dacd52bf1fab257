// With --allow-natives-syntax: spins under calls that Maglev and TurboFan have inlined.
'use strict';

function stop(isLast) {
  if (!isLast) return;
  console.log('ready');
  for (;;) Date.now();
}
%NeverOptimizeFunction(stop);

function inMaglev(order, isLast) {
  stop(isLast);
  return order.id;
}
function byMaglev(order, isLast) {
  return inMaglev(order, isLast) + 1;
}

// So many targets that TurboFan inlines none.
const targets = [byMaglev, () => 1, () => 2, () => 3];
let target = 0;
function inTurbofan(order, isLast) {
  return targets[target](order, isLast) + 1;
}
function byTurbofan(order, isLast) {
  return inTurbofan(order, isLast) + 1;
}

const order = { id: 7 };
for (const f of [inMaglev, byMaglev, inTurbofan, byTurbofan]) %PrepareFunctionForOptimization(f);
for (let round = 0; round < 120; round++) {
  target = round % targets.length;
  byTurbofan(order, false);
}
target = 0;
%OptimizeMaglevOnNextCall(byMaglev);
%OptimizeFunctionOnNextCall(byTurbofan);
byTurbofan(order, false);
setTimeout(() => byTurbofan(order, true), 1);
