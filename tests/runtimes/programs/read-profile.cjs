// read-profile.cjs PROFILE SPEEDSCOPE: each function's self time by another reader, and what is wrong with the export.
'use strict';

const fs = require('fs');
const Ajv = require('ajv');
const { convertToMergedFlameGraph } = require('cpuprofile-to-flamegraph');
const schema = require('speedscope/dist/release/file-format-schema.json');

const [profile, exported] = process.argv.slice(2).map((file) => JSON.parse(fs.readFileSync(file, 'utf8')));

const selfTimes = {};
const pending = [convertToMergedFlameGraph(profile)];
for (const node of pending) {
  if (node.children.length === 0) selfTimes[node.name] = (selfTimes[node.name] ?? 0) + node.executionTime;
  pending.push(...node.children);
}

const validate = new Ajv({ strict: false }).compile(schema);
validate(exported);
console.log(JSON.stringify({ selfTimes, schemaErrors: validate.errors }));
