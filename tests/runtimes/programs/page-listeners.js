// In a page: objects that only the browser's own nodes hold.
'use strict';

class OnNode {}
class InListener {}

for (let index = 0; index < 500; index++) {
  const node = document.createElement('div');
  const held = new InListener();
  node.own = new OnNode();
  node.addEventListener('click', () => held);
  document.documentElement.append(node);
}

function spin() {
  console.log('ready');
  for (;;);
}
setTimeout(spin, 1);
