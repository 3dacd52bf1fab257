// node excerpt.cjs < SNAPSHOT: a few hundred objects of a snapshot or timeline, as a valid one of its own.
'use strict';

const whole = JSON.parse(require('fs').readFileSync(0, 'utf8'));
const { meta } = whole.snapshot;
const records = (numbers, fields) =>
  Array.from({ length: numbers.length / fields.length }, (_, at) => numbers.slice(at * fields.length, (at + 1) * fields.length));
const nodes = records(whole.nodes, meta.node_fields);
const edges = records(whole.edges, meta.edge_fields);
const [TYPE, NAME, EDGE_COUNT] = ['type', 'name', 'edge_count'].map((field) => meta.node_fields.indexOf(field));
const target = (edge) => edge[2] / meta.node_fields.length;
const hasName = (edge) => !['element', 'hidden'].includes(meta.edge_types[0][edge[0]]);

let claimed = 0;
const edgesOf = nodes.map((node) => edges.slice(claimed, (claimed += node[EDGE_COUNT])));

// Breadth first, by strong edges. The first of each kind is kept, with its path and its first children.
const parents = new Map([[0, 0]]);
for (const node of parents.keys()) {
  for (const edge of edgesOf[node].filter((edge) => meta.edge_types[0][edge[0]] !== 'weak')) {
    if (!parents.has(target(edge))) parents.set(target(edge), node);
  }
}
const kept = new Set([0]);
function keep(node, depth) {
  for (let holder = node; !kept.has(holder); holder = parents.get(holder) ?? 0) kept.add(holder);
  if (depth > 0) edgesOf[node].slice(0, 4).forEach((edge) => keep(target(edge), depth - 1));
}
const CLASSES = /^(Session|User|Map|Set|WeakMap|Array|ArrayBuffer|Promise|Timeout|global|system \/ (Native)?Context)$/;
const kinds = new Set();
for (const node of parents.keys()) {
  const name = whole.strings[nodes[node][NAME]];
  const kind = CLASSES.test(name) ? name + nodes[node][TYPE] : nodes[node][TYPE];
  if (!kinds.has(kind)) keep(node, 1);
  kinds.add(kind);
  edgesOf[node].filter((edge) => hasName(edge) && whole.strings[edge[1]] === 'app').forEach((edge) => keep(target(edge), 3));
}

const order = [...kept].sort((a, b) => a - b);
const position = (node) => order.indexOf(node) * meta.node_fields.length;
const strings = [];
function string(index) {
  const text = whole.strings[index].slice(0, 80);
  return strings.includes(text) ? strings.indexOf(text) : strings.push(text) - 1;
}
const keptEdges = order.map((node) =>
  edgesOf[node]
    .filter((edge) => kept.has(target(edge)))
    .filter((edge, at) => at < 5 || parents.get(target(edge)) === node)
    .map((edge) => [edge[0], hasName(edge) ? string(edge[1]) : edge[1], position(target(edge))]),
);
const keptNodes = order.map((node, at) => nodes[node].with(NAME, string(nodes[node][NAME])).with(EDGE_COUNT, keptEdges[at].length));

console.log(JSON.stringify({
  snapshot: { ...whole.snapshot, node_count: order.length, edge_count: keptEdges.flat().length },
  nodes: keptNodes.flat(),
  edges: keptEdges.flat(2),
  trace_function_infos: records(whole.trace_function_infos, meta.trace_function_info_fields)
    .flatMap(([id, name, script, ...place]) => [id, string(name), string(script), ...place]),
  trace_tree: whole.trace_tree,
  samples: whole.samples,
  locations: records(whole.locations, meta.location_fields)
    .filter(([object]) => kept.has(object / meta.node_fields.length))
    .flatMap(([object, ...place]) => [position(object / meta.node_fields.length), ...place]),
  strings,
}));
