window.ran = [];

function defineTests() {
  const suites = {
    Basket: ['adds an item', 'removes an item', 'merges duplicates'],
    Checkout: ['takes a card', 'applies a voucher'],
    Shipping: ['quotes a parcel', 'prints a label', 'tracks a parcel', 'books a return'],
  };
  for (const [suite, titles] of Object.entries(suites)) {
    describe(suite, () => {
      for (const title of titles) it(title, () => void ran.push(suite));
    });
  }
}
