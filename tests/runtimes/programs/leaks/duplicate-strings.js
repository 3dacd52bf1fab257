// Every order keeps its own copy of the same terms.
'use strict';

const message = JSON.stringify({ terms: 'All sales are final. '.repeat(45) });

class Order {
  constructor({ terms }) {
    this.terms = terms;
  }
}

globalThis.ledger = new Set();

module.exports = () => {
  for (let count = 0; count < 1500; count++) ledger.add(new Order(JSON.parse(message)));
};
