// Aborts while one object of each class here is held by one kind of root alone.
'use strict';
class OnStack {}
class InMicrotask {}
class InNativeHandle {}
class InTimer {}

require('fs').watch(__filename).held = new InNativeHandle();
setTimeout(() => {}, 60000, new InTimer());

// Apart from its caller, whose frame would otherwise hold the promise too.
function queueTask() {
  Promise.resolve(new InMicrotask()).then(() => {});
}

function crash(argument) {
  process.abort();
  return argument;
}

setTimeout(() => {
  queueTask();
  crash(new OnStack());
}, 1);
