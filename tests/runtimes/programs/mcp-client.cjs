// mcp-client.cjs HEAPGROK FILE [OPTION]: follows the first leak suspect to its path, as an agent would.
'use strict';

const { Client } = require('@modelcontextprotocol/sdk/client/index.js');
const { StdioClientTransport } = require('@modelcontextprotocol/sdk/client/stdio.js');

async function main(command, file, ...options) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command, args: ['mcp', ...options] }));
  const call = async (name, args) => {
    const { isError, content } = await client.callTool({ name, arguments: args });
    return isError ? content[0].text : JSON.parse(content[0].text);
  };

  const { tools } = await client.listTools();
  const { suspects } = await call('leaks', { files: [file] });
  const paths = await call('paths', { file, ref: suspects[0].ref });
  const first = await call('objects', { file, class: 'Session', limit: 2000 });
  const second = await call('objects', { file, class: 'Session', offset: first.page.next_offset });
  const tree = await call('dominators', { file, depth: 1000 });
  const refusals = [
    await call('summary', { file: '-' }),
    await call('summary', { file: '--output=x' }),
    await call('classes', { file, colour: 'red' }),
    await call('inspect', { file }),
  ];
  await client.close();
  console.log(JSON.stringify({ tools, suspects, paths, first, second, tree, refusals }));
}

main(...process.argv.slice(2));
