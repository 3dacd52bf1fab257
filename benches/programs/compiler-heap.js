// compiler-heap.js PROGRAMS FILE: the heap of that many TypeScript programs, checked: syntax trees with links to their
// parents, symbols and types, which point all over each other.
'use strict';
const typescript = require('typescript');

const [count, file] = process.argv.slice(2);
globalThis.programs = Array.from({ length: count }, () => {
  const program = typescript.createProgram([require.resolve('typescript/lib/typescript.d.ts')], { types: [] });
  program.getSemanticDiagnostics();
  return program;
});
require('v8').writeHeapSnapshot(file);
