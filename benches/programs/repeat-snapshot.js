// repeat-snapshot.js SNAPSHOT TIMES FILE: that many copies of a heap under one root. V8 needs six times a snapshot's size
// in memory to write it, so the largest are made this way.
'use strict';
const fs = require('fs');

const [original, timesText, file] = process.argv.slice(2);
const times = Number(timesText);
const { snapshot, nodes, edges, locations, strings } = JSON.parse(fs.readFileSync(original, 'utf8'));
const { node_fields: nodeFields, edge_fields: edgeFields, location_fields: locationFields } = snapshot.meta;
const [idField, edgeCountField] = ['id', 'edge_count'].map((name) => nodeFields.indexOf(name));
const rootEdges = edges.slice(0, nodes[edgeCountField] * edgeFields.length);
const ID_STRIDE = 100_000_000;
const PIECE = 840_000;

const out = fs.openSync(file, 'w');
let separator;

function begin(name) {
  fs.writeSync(out, `,\n"${name}":[`);
  separator = '';
}

// Writes `numbers` once for each copy, with one field of each record moved on by `stride`.
function repeat(numbers, fields, field, stride, offset = 0) {
  for (let copy = 0; copy < times; copy++) {
    for (let start = 0; start < numbers.length; start += PIECE) {
      const piece = numbers.slice(start, start + PIECE);
      for (let at = field; at < piece.length; at += fields.length) piece[at] += copy * stride + offset;
      fs.writeSync(out, separator + JSON.stringify(piece).slice(1, -1));
      separator = ',';
    }
  }
}

// The new root has the edges of all the copies' roots.
const root = nodes.slice(0, nodeFields.length);
root[idField] = 0;
root[edgeCountField] *= times;
snapshot.node_count = snapshot.node_count * times + 1;
snapshot.edge_count = snapshot.edge_count * times + root[edgeCountField];
fs.writeSync(out, `{"snapshot":${JSON.stringify(snapshot)}`);
begin('nodes');
fs.writeSync(out, `${root},`);
repeat(nodes, nodeFields, idField, ID_STRIDE);
fs.writeSync(out, ']');
begin('edges');
for (const part of [rootEdges, edges]) repeat(part, edgeFields, edgeFields.indexOf('to_node'), nodes.length, root.length);
fs.writeSync(out, ']');
begin('locations');
repeat(locations, locationFields, locationFields.indexOf('object_index'), nodes.length, root.length);
fs.writeSync(out, `],\n"strings":${JSON.stringify(strings)}}`);
