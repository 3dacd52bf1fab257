// A chat server adds each socket to a room, and does not take it out when it closes.
'use strict';
const { once } = require('events');
const http = require('http');
const { WebSocket, WebSocketServer } = require('ws');

const socketPath = `chat-${process.pid}.sock`;
const rooms = { lobby: [], support: [] };
const server = new WebSocketServer({ server: http.createServer().listen(socketPath) });
server.on('connection', (socket) => {
  socket.history = [];
  socket.on('message', (message) => socket.history.push(message.toString()));
  rooms.lobby.push(socket);
});

module.exports = async () => {
  for (let count = 0; count < 200; count++) {
    const client = new WebSocket(`ws+unix:${socketPath}`);
    await once(client, 'open');
    client.send(`hello from ${count}`);
    client.close();
    await once(client, 'close');
  }
};
