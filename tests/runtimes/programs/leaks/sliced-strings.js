// Only an id is kept of each document, but it is a slice of the whole.
'use strict';
const crypto = require('crypto');

globalThis.index = { ids: [] };

module.exports = () => {
  for (let count = 0; count < 50; count++) {
    const document = crypto.randomBytes(20_000).toString('hex');
    index.ids.push(document.slice(100, 132));
  }
};
