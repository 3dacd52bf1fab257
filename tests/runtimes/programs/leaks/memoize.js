// A memoised function is called with a new argument each time.
'use strict';
const lodash = require('lodash');

globalThis.permissionsOf = lodash.memoize((token) => ({
  token,
  scopes: lodash.times(20, (index) => `scope:${token}:${index}`),
}));

let issued = 0;
module.exports = () => {
  for (let count = 0; count < 1000; count++) permissionsOf(`token-${issued++}`);
};
