// Pages are cached by URL, and no URL comes twice.
'use strict';
const express = require('express');

class Page {
  constructor(query) {
    this.results = Array.from({ length: 60 }, (_, rank) => ({ title: `${query} result ${rank}`, rank }));
  }
}

const pageCache = new Map();
const app = express();
app.get('/search', (request, response) => {
  if (!pageCache.has(request.url)) pageCache.set(request.url, new Page(request.query.q));
  response.json(pageCache.get(request.url).results.length);
});

const get = require('./client')(app);
let visit = 0;
module.exports = async () => {
  for (let count = 0; count < 300; count++) await get(`/search?q=word${visit++}`);
};
