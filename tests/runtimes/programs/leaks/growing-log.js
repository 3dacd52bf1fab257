// A log is kept as one string that only grows.
'use strict';

globalThis.audit = { text: '' };

let line = 0;
module.exports = () => {
  for (let count = 0; count < 10_000; count++) audit.text += `${new Date().toISOString()} request ${line++} served\n`;
};
