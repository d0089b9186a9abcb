const COLUMNS = [['name', 'Supplier'], ['town', 'Town'], ['trade', 'Trade']];
const GRID = {
  name: 'suppliers',
  show: { toolbar: true, footer: true, toolbarDelete: true },
  searches: COLUMNS.map(([field, label]) => ({ field, label, caption: label, type: 'text' })),
  records: [
    ['Alder Mills', 'Ghent', 'Flour'], ['Birch Dairy', 'Cork', 'Butter'], ['Cedar Foods', 'Porto', 'Sugar'],
    ['Damson Farm', 'Lyon', 'Fruit'], ['Elm Packaging', 'Turku', 'Boxes'], ['Fennel Spice', 'Graz', 'Spices'],
  ].map(([name, town, trade], i) => ({ recid: i + 1, name, town, trade })),
  onDelete() {
    const before = this.records.length;
    setTimeout(() => {
      if (this.records.length < before) $('#status').html($('<span>').text(this.records.length + ' suppliers left'));
    });
  },
};
