// Serves an Express application on a socket in the working folder, and requests paths of it.
'use strict';
const http = require('http');

const agent = new http.Agent({ keepAlive: true });

module.exports = function serve(app) {
  const socketPath = `server-${process.pid}.sock`;
  app.listen(socketPath);
  return (path) => new Promise((done) => {
    http.get({ socketPath, path, agent }, (response) => response.resume().on('end', done));
  });
};
