// Aborts under two WebAssembly calls, having written what V8 says of the stack to trace.json.
'use strict';
const fs = require('fs');

const counted = (items) => [items.length, ...items.flat()];
const text = (string) => counted([...Buffer.from(string)]);
const section = (id, bytes) => [id, ...counted(bytes)];
const [NO_LOCALS, NOP, CALL, END] = [0, 0x01, 0x10, 0x0b];

// (import "js" "die") (func $inner call 0) (func $outer nop call $inner), with $outer exported.
const bytes = Uint8Array.from([
  ...Buffer.from('\0asm\x01\0\0\0'),
  ...section(1, counted([[0x60, 0, 0]])),
  ...section(2, counted([[...text('js'), ...text('die'), 0, 0]])),
  ...section(3, counted([0, 0])),
  ...section(7, counted([[...text('outer'), 0, 2]])),
  ...section(10, counted([counted([NO_LOCALS, CALL, 0, END]), counted([NO_LOCALS, NOP, CALL, 1, END])])),
  ...section(0, [...text('name'), ...section(1, counted([[1, ...text('inner')], [2, ...text('outer')]]))]),
]);

function die() {
  Error.prepareStackTrace = (_, sites) => sites.map((site) => ({
    function: site.getFunctionName(),
    column: site.getColumnNumber(),
  }));
  fs.writeFileSync('trace.json', JSON.stringify(new Error().stack.slice(1, 3)));
  process.abort();
}

new WebAssembly.Instance(new WebAssembly.Module(bytes), { js: { die } }).exports.outer();
