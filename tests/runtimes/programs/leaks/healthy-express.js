// A server that keeps nothing of its requests.
'use strict';
const express = require('express');
const lodash = require('lodash');

const app = express();
app.get('/items/:id', (request, response) => {
  response.json(lodash.times(50, (rank) => ({ id: request.params.id, rank })));
});

const get = require('./client')(app);
module.exports = async () => {
  for (let count = 0; count < 400; count++) await get(`/items/${count}`);
};
