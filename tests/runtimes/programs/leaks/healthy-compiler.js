// A large library with large tables of its own, at work.
'use strict';
const typescript = require('typescript');

const source = 'export class Box<T> { constructor(readonly value: T) {} async get(): Promise<T> { return this.value; } }';

module.exports = () => {
  for (let count = 0; count < 20; count++) typescript.transpile(source);
};
