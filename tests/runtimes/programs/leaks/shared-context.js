// `describe` never uses `previous`, but shares a scope with a closure that does. So each state keeps the one before.
'use strict';

globalThis.store = { state: null };

function update() {
  const previous = store.state;
  const hasHistory = () => previous !== null;
  store.state = {
    cells: new Array(20_000).fill(hasHistory()),
    describe() {
      return 'a state';
    },
  };
}

module.exports = () => {
  for (let count = 0; count < 12; count++) update();
};
