// Renders pages, and keeps some of them.
//   node --cpu-prof render.js        writes a CPU profile
//   node --heap-prof render.js       writes a sampled allocation profile
//   node render.js timeline FILE     writes an allocation timeline
'use strict';

const fs = require('fs');
const inspector = require('inspector');

class Page {
  constructor(html) {
    this.html = html;
  }
}

class Thumbnail {
  constructor(size) {
    this.pixels = new Array(size).fill(0.5);
  }
}

function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

function escapeHtml(text) {
  return text.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function renderList(depth) {
  return `<ul>${renderItem(depth)}${renderItem(depth)}</ul>`;
}

function renderItem(depth) {
  return `<li>${depth > 0 ? renderList(depth - 1) : escapeHtml(`<item ${fibonacci(16)}>`)}</li>`;
}

const kept = (globalThis.kept = []);

function renderPages(count, depth) {
  for (let index = 0; index < count; index++) kept.push(new Page(renderList(depth)));
}

function makeThumbnails(count) {
  for (let index = 0; index < count; index++) kept.push(new Thumbnail(500));
}

const pause = () => new Promise((resolve) => setTimeout(resolve, 300));

async function writeTimeline(file) {
  const session = new inspector.Session();
  const chunks = [];
  session.connect();
  session.on('HeapProfiler.addHeapSnapshotChunk', (message) => chunks.push(message.params.chunk));
  session.post('HeapProfiler.startTrackingHeapObjects', { trackAllocations: true });
  await pause();
  renderPages(100, 1);
  await pause();
  makeThumbnails(200);
  await pause();
  session.post('HeapProfiler.stopTrackingHeapObjects');
  fs.writeFileSync(file, chunks.join(''));
}

if (process.argv[2] === 'timeline') {
  writeTimeline(process.argv[3]);
} else {
  renderPages(200, 6);
  makeThumbnails(2000);
}
