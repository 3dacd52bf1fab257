// page-snapshots.js PAGE.html FILE...: opens the page in headless Chromium, and for each FILE calls the page's
// `round()` and takes a heap snapshot.
'use strict';
const { spawn } = require('child_process');
const { once } = require('events');
const fs = require('fs');
const path = require('path');
const { pathToFileURL } = require('url');

const [page, ...files] = process.argv.slice(2);
const flags = [
  '--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
  '--disable-component-update', '--disable-sync', '--remote-debugging-pipe',
  `--user-data-dir=${path.resolve('profile')}`,
  ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
];
const browser = spawn('chromium', flags, { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
const [, , , requests, replies] = browser.stdio;

const waiting = new Map();
const listeners = {};
let unread = '';
replies.setEncoding('utf8').on('data', (text) => {
  const messages = (unread + text).split('\0');
  unread = messages.pop();
  for (const { id, method, params, result, error } of messages.map((message) => JSON.parse(message))) {
    if (error) throw new Error(error.message);
    if (id) waiting.get(id)(result);
    else listeners[method]?.(params);
  }
});

function send(method, params, sessionId) {
  return new Promise((resolve) => {
    const id = waiting.size + 1;
    waiting.set(id, resolve);
    requests.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
  });
}

async function main() {
  const { targetId } = await send('Target.createTarget', { url: 'about:blank' });
  const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
  await send('Page.enable', {}, sessionId);
  await new Promise((loaded) => {
    listeners['Page.loadEventFired'] = loaded;
    send('Page.navigate', { url: pathToFileURL(page).href }, sessionId);
  });
  for (const file of files) {
    await send('Runtime.evaluate', { expression: 'round()' }, sessionId);
    listeners['HeapProfiler.addHeapSnapshotChunk'] = ({ chunk }) => fs.appendFileSync(file, chunk);
    await send('HeapProfiler.takeHeapSnapshot', { captureNumericValue: true }, sessionId);
  }
  send('Browser.close');
  await once(browser, 'exit');
}

main();
