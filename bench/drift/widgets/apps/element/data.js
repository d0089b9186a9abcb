const branch = (label, ...children) => ({ label, value: label, ...(children.length && { children }) });
const listing = {
  data: () => ({
    category: [],
    markets: ['Germany', 'Spain'],
    countries: ['Austria', 'Denmark', 'Germany', 'Norway', 'Portugal', 'Spain'],
    categories: [
      branch('Home', branch('Lighting', branch('Lamps'), branch('Lanterns')), branch('Furniture', branch('Chairs'), branch('Tables'))),
      branch('Garden', branch('Furniture', branch('Benches'), branch('Chairs')), branch('Lighting', branch('Lanterns'), branch('Spotlights'))),
    ],
  }),
  methods: {
    save() {
      document.querySelector('#status').textContent =
        'Saved in ' + (this.category.join(' / ') || 'no category') + ' for ' + [...this.markets].sort().join(', ');
    },
  },
};
