// Leaks objects whose class name and strings are markup, and writes the snapshot `markup.heapsnapshot`.
'use strict';

const name = '<img src=x onerror="console.log(1)">';
const Markup = new Function(`return { [${JSON.stringify(name)}]: class {} }[${JSON.stringify(name)}]`)();

globalThis.kept = new Map();
for (let index = 0; index < 5000; index++) {
  const item = new Markup();
  item[Symbol.toStringTag] = name;
  item.payload = new Array(200).fill(index);
  kept.set(`</td></table></script><svg onload="console.log(${index})">`, item);
}
require('v8').writeHeapSnapshot('markup.heapsnapshot');
