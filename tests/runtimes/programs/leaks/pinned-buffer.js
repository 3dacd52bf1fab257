// `size` needs only a number, but shares a scope with a closure that used the whole upload.
'use strict';

function receive() {
  const upload = Buffer.alloc(20_000_000);
  const length = [0].map(() => upload.length)[0];
  return function size() {
    return length;
  };
}

module.exports = () => {
  globalThis.lastUpload = receive();
};
